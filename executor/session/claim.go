package session

import (
	"strconv"
	"strings"
	"time"

	"copyinto/executor/sqlite"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// longestClaim is how much of a statement is shown to those who wait for it.
const longestClaim = 120

// Claim describes the session and its running statement to the queue for the write lock.
func (s *Session) Claim() sqlite.Claim {
	claim := sqlite.Claim{Who: "session " + strconv.FormatInt(s.Number, 10)}
	if s.User != "" {
		claim.Who += " of user " + strconv.Quote(diag.Clip(s.User, longestClaim))
	}
	if s.Scope == nil {
		return claim // the session is not open yet
	}
	claim.Timeout, claim.HasTimeout = s.LockTimeout()
	if site := s.runningState().site; site.Source != nil {
		masked := s.Secrets.MaskHistory(s.Dialect(), site.Text())
		claim.Statement = strings.Join(strings.Fields(diag.Clip(masked, longestClaim)), " ")
	}
	return claim
}

var lockTimeoutUnits = dialect.Table[time.Duration]{
	dialect.Snowflake: time.Second,
	dialect.SQLServer: time.Millisecond, dialect.Fabric: time.Millisecond, dialect.Synapse: time.Millisecond,
}

// LockTimeout is the session's LOCK_TIMEOUT, if it has set one. T-SQL's -1 is none.
func (s *Session) LockTimeout() (time.Duration, bool) {
	n, err := strconv.ParseInt(s.Scope.Parameters["LOCK_TIMEOUT"], 10, 32)
	return time.Duration(n) * lockTimeoutUnits[s.Dialect()], err == nil && n >= 0
}
