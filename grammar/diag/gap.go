package diag

// IsOurGap reports whether the server might have done what failed here. Nothing in a script may hide such an error.
func IsOurGap(err error) bool { return NotSupported.Is(err) || OverLimit.Is(err) }
