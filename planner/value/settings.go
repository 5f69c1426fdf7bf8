package value

import (
	"cmp"
	"time"

	"copyinto/grammar/dialect"
)

// Settings are the session's settings that decide how values are read, computed and shown.
type Settings struct {
	Dialect dialect.Dialect
	// Zone is the session's time zone.
	Zone *time.Location
	// DateOrder is T-SQL's DATEFORMAT, such as "mdy".
	DateOrder string
	// DateFormat, TimeFormat and TimestampFormat are Snowflake's input format models; "" is AUTO.
	DateFormat, TimeFormat, TimestampFormat string
	// BinaryFormat is "HEX", "BASE64" or "UTF8"; "" is HEX.
	BinaryFormat string
	// FirstWeekday is T-SQL's DATEFIRST or Snowflake's WEEK_START: 1 is Monday, 7 Sunday, 0 the vendor's default.
	FirstWeekday int
	// Exact converts as the server does even where that damages data, as in replacing what a code page lacks.
	Exact bool
	// Damage, if set, learns of each value that the server would damage, with or without Exact.
	Damage *DamageLog
	// Output is nil while every output format has its default.
	Output *OutputFormats
}

// OutputFormats are Snowflake's formats for writing values as text; "" is the default.
type OutputFormats struct {
	Date, Time, Binary string
	// Timestamp serves each kind of timestamp that has no format of its own.
	Timestamp, TimestampNTZ, TimestampLTZ, TimestampTZ string
}

// For is the format that governs a kind, or "" for none.
func (f *OutputFormats) For(kind Kind) string {
	if f == nil {
		return ""
	}
	switch kind {
	case Date:
		return f.Date
	case Time:
		return f.Time
	case Binary:
		return f.Binary
	case Timestamp:
		return cmp.Or(f.TimestampNTZ, f.Timestamp)
	case TimestampLTZ:
		return cmp.Or(f.TimestampLTZ, f.Timestamp)
	case TimestampTZ:
		return cmp.Or(f.TimestampTZ, f.Timestamp)
	}
	return ""
}

// Location is the session's time zone, or UTC when none is set.
func (s Settings) Location() *time.Location {
	if s.Zone == nil {
		return time.UTC
	}
	return s.Zone
}
