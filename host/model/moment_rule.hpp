// An exact stand-in for rows that enter the likelihood as a quadratic, as in linear regression.
#pragma once

#include "host/backend/density_input.hpp"
#include "host/model/emit.hpp"

namespace kilochain::model {

/// Whether each term of the row loop is a polynomial of degree 2 at most in the packed columns.
bool rows_are_quadratic(const GeneratedCode& code);

/// Two rows for each of k columns, with the rows' total weight, mean m and covariance R R^T: the
/// points m +- sqrt(k) R_j (Julier and Uhlmann 1997). Nothing if a moment is not finite.
std::optional<PackedRows> moment_rule(const PackedRows& rows, int segment_rows);

}  // namespace kilochain::model
