"""The log density of a translated model, worked out with SciPy from the language's manual."""

import ast
from functools import partial

import numpy as np
from scipy import special, stats


def vector(*elements):
    """Its elements lie along the first axis, and the rows along the second."""
    if callable(elements[0]):
        return elements
    return np.stack(np.broadcast_arrays(*map(np.atleast_1d, elements)))


def mixture(weights, *components):
    def log_density(x):
        terms = [np.log(w) + each(x) for w, each in zip(weights, components, strict=True)]
        return np.logaddexp.reduce(vector(*terms))

    np.testing.assert_allclose(weights.sum(axis=0), 1)
    return log_density


def truncate(law, low, high):
    """`law` is one of SciPy's logpdf methods, with its keywords."""
    below, above = (law.func.__self__.cdf(end, **law.keywords) for end in (low, high))
    return lambda x: np.where((low <= x) & (x <= high), law(x) - np.log(above - below), -np.inf)


def extreme(pairwise, *operands):
    return pairwise(*operands) if len(operands) == 2 else pairwise.reduce(operands[0])


SAME_IN_NUMPY = "abs acos asin atan atan2 ceil cos cosh exp exp2 expm1 floor log log10 log1p log2"
SAME_IN_NUMPY += " inf sign sin sinh sqrt square tan tanh where"
BUILT_IN = {name: getattr(np, name) for name in SAME_IN_NUMPY.split()} | {
    "vector": vector,
    "truth": lambda test: np.asarray(test, float),
    "sum": partial(np.sum, axis=0),
    "min": partial(extreme, np.minimum),
    "max": partial(extreme, np.maximum),
    "erf": special.erf,
    "erfc": special.erfc,
    "lgamma": special.gammaln,
    "logistic": special.expit,
    "softplus": partial(np.logaddexp, 0),
    "mixture": mixture,
    "truncate": truncate,
    "bernoulli": lambda p: partial(stats.bernoulli.logpmf, p=p),
    "beta": lambda a, b: partial(stats.beta.logpdf, a=a, b=b),
    "binomial": lambda n, p: partial(stats.binom.logpmf, n=n, p=p),
    "cauchy": lambda centre, scale: partial(stats.cauchy.logpdf, loc=centre, scale=scale),
    "dirichlet": lambda alpha: partial(stats.dirichlet.logpdf, alpha=alpha.ravel()),
    "exponential": lambda rate: partial(stats.expon.logpdf, scale=1 / rate),
    "gamma": lambda shape, rate: partial(stats.gamma.logpdf, a=shape, scale=1 / rate),
    "half_cauchy": lambda scale: partial(stats.halfcauchy.logpdf, scale=scale),
    "half_normal": lambda sd: partial(stats.halfnorm.logpdf, scale=sd),
    "inverse_gamma": lambda shape, scale: partial(stats.invgamma.logpdf, a=shape, scale=scale),
    "laplace": lambda centre, scale: partial(stats.laplace.logpdf, loc=centre, scale=scale),
    "lognormal": lambda mean, sd: partial(stats.lognorm.logpdf, s=sd, scale=np.exp(mean)),
    "normal": lambda mean, sd: partial(stats.norm.logpdf, loc=mean, scale=sd),
    "poisson": lambda rate: partial(stats.poisson.logpmf, mu=rate),
    "student_t": lambda dof, centre, scale: partial(
        stats.t.logpdf, df=dof, loc=centre, scale=scale
    ),
    "uniform": lambda low, high: partial(stats.uniform.logpdf, loc=low, scale=high - low),
}


class AsPython(ast.NodeTransformer):
    def call(self, function, arguments):
        return ast.Call(ast.Name(function, ast.Load()), arguments, [])

    def visit_List(self, node):
        return self.call("vector", self.generic_visit(node).elts)

    def visit_Compare(self, node):
        return self.call("truth", [self.generic_visit(node)])

    def visit_Subscript(self, node):
        return ast.Name(ast.unparse(node), ast.Load())


def evaluate(expression, known):
    tree = AsPython().visit(ast.parse(expression.replace("^", "**"), mode="eval"))
    return eval(compile(ast.fix_missing_locations(tree), "model", "eval"), BUILT_IN, known)


def log_prior(left, law, known):
    name, _, inside = left.removesuffix("]").partition("[")
    if not inside:
        return law(known[name])
    if inside.isdigit():
        return law([known[f"{name}[{k}]"] for k in range(int(inside))])
    known[name] = np.array([known[f"{name}[{group:.0f}]"] for group in known[inside]])
    return law(known[name])[np.unique(known[inside], return_index=True)[1]]


@np.errstate(all="ignore")
def log_density(text, table, parameters):
    """`parameters` are by their reported names."""
    known, total = table | parameters, 0.0
    for line in text.splitlines():
        left, _, right = line.partition(" ~ ")
        if not right:
            name, _, expression = line.partition(" = ")
            known[name] = evaluate(expression, known)
        elif left.startswith("observe "):
            total += np.sum(evaluate(right, known)(evaluate(left.removeprefix("observe "), known)))
        else:
            total += np.sum(log_prior(left, evaluate(right, known), known))
    return total
