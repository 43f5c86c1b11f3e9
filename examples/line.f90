! Fits a straight line twice: as a model of a table, and with a likelihood written in Fortran.
! Each fit prints the slope's mean and sd, then ln Z and its error.

! The part of kilochain.h that this program calls.
module kilochain
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: kc_ok = 0

  type, bind(c) :: kc_batch
    integer(c_size_t) :: points, parameters, stride
    type(c_ptr) :: values, log_likelihood, gradient, stream
  end type

  interface
    integer(c_int) function kc_table_create(name, table) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: table
    end function
    integer(c_int) function kc_table_add_numbers(table, column, numbers, rows) bind(c)
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in) :: column(*)
      real(c_double), intent(in) :: numbers(*)
      integer(c_size_t), value :: rows
    end function
    integer(c_int) function kc_model_create(name, text, model) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*), text(*)
      type(c_ptr), intent(out) :: model
    end function
    integer(c_int) function kc_fit(table, model, options, outcome) bind(c)
      import
      type(c_ptr), value :: table, model, options
      type(c_ptr), intent(out) :: outcome
    end function
    integer(c_int) function kc_fit_likelihood(likelihood, context, flags, priors, options, &
                                              outcome) bind(c)
      import
      type(c_funptr), value :: likelihood
      type(c_ptr), value :: context, priors, options
      integer(c_int), value :: flags
      type(c_ptr), intent(out) :: outcome
    end function
    type(c_ptr) function kc_result_best(outcome) bind(c)
      import
      type(c_ptr), value :: outcome
    end function
    real(c_double) function kc_parameter_mean(posterior, which) bind(c)
      import
      type(c_ptr), value :: posterior
      integer(c_size_t), value :: which
    end function
    real(c_double) function kc_parameter_sd(posterior, which) bind(c)
      import
      type(c_ptr), value :: posterior
      integer(c_size_t), value :: which
    end function
    real(c_double) function kc_log_evidence(posterior) bind(c)
      import
      type(c_ptr), value :: posterior
    end function
    real(c_double) function kc_log_evidence_error(posterior) bind(c)
      import
      type(c_ptr), value :: posterior
    end function
    subroutine kc_table_free(table) bind(c)
      import
      type(c_ptr), value :: table
    end subroutine
    subroutine kc_model_free(model) bind(c)
      import
      type(c_ptr), value :: model
    end subroutine
    subroutine kc_result_free(outcome) bind(c)
      import
      type(c_ptr), value :: outcome
    end subroutine
    type(c_ptr) function kc_message() bind(c)
      import
    end function
    integer(c_int) function puts(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == kc_ok) return
    if (puts(kc_message()) < 0) error stop "cannot print"
    error stop
  end subroutine
end module

module line
  use kilochain
  implicit none

  real(c_double), parameter :: x(6) = [1, 2, 3, 4, 5, 6]
  real(c_double), parameter :: y(6) = [2.9d0, 5.3d0, 6.8d0, 9.4d0, 10.7d0, 13.1d0]
  real(c_double), parameter :: noise = 0.5d0, pi = acos(-1d0)

contains

  ! A batch holds a column for each parameter, in the order of the priors.
  integer(c_int) function line_likelihood(batch, context) bind(c)
    type(kc_batch), intent(in) :: batch
    type(c_ptr), value :: context
    real(c_double), pointer :: values(:, :), log_likelihood(:)
    integer(c_size_t) :: i
    call c_f_pointer(batch%values, values, [batch%stride, batch%parameters])
    call c_f_pointer(batch%log_likelihood, log_likelihood, [batch%points])
    do i = 1, batch%points
      log_likelihood(i) = -sum(((y - values(i, 1) * x - values(i, 2)) / noise)**2) / 2 &
                          - size(x) * log(noise * sqrt(2 * pi))
    end do
    line_likelihood = 0
  end function
end module

program fit_line
  use line
  implicit none
  character(*), parameter :: priors = "slope ~ normal(0, 10)" // c_new_line // &
                                      "offset ~ normal(0, 10)" // c_new_line
  type(c_ptr) :: table, model, outcome

  call check(kc_table_create("line" // c_null_char, table))
  call check(kc_table_add_numbers(table, "x" // c_null_char, x, size(x, kind=c_size_t)))
  call check(kc_table_add_numbers(table, "y" // c_null_char, y, size(y, kind=c_size_t)))
  call check(kc_model_create("line" // c_null_char, &
                             priors // "observe y ~ normal(slope * x + offset, 0.5)" // c_null_char, &
                             model))
  call check(kc_fit(table, model, c_null_ptr, outcome))
  call report(outcome)
  call kc_model_free(model)
  call kc_table_free(table)

  call check(kc_model_create("priors" // c_null_char, priors // c_null_char, model))
  call check(kc_fit_likelihood(c_funloc(line_likelihood), c_null_ptr, 0, model, c_null_ptr, outcome))
  call report(outcome)
  call kc_model_free(model)

contains

  subroutine report(outcome)
    type(c_ptr), intent(in) :: outcome
    type(c_ptr) :: posterior
    posterior = kc_result_best(outcome)
    print "(4f12.5)", kc_parameter_mean(posterior, 0_c_size_t), &
      kc_parameter_sd(posterior, 0_c_size_t), kc_log_evidence(posterior), &
      kc_log_evidence_error(posterior)
    call kc_result_free(outcome)
  end subroutine
end program
