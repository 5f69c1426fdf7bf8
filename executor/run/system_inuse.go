package run

import "copyinto/executor/session"

// InUse is the ROLE or the WAREHOUSE that a session last named, or "".
func InUse(s *session.Session, kind string) string { return s.Scope.Parameters[inUsePrefix+kind] }

// SetInUse does what USE does with a ROLE or a WAREHOUSE, for a driver that names one as it logs in.
func SetInUse(s *session.Session, kind, name string) { s.Scope.Parameters[inUsePrefix+kind] = name }
