package diag

import "errors"

// IsOurGap reports whether the server might have done what failed here. No handler may hide such an error.
func IsOurGap(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind.Gap
}
