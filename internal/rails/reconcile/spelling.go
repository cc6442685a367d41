package reconcile

// SpeltAs reports whether a file's way of writing an account stands for this one.
func (a Account) SpeltAs(written string) bool { return written != "" && a.is(AccountOf(written)) }
