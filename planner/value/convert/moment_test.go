package convert

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
)

func TestMomentCastAgreesWithCast(t *testing.T) {
	zone, _ := LoadZone("America/Los_Angeles")
	for _, c := range []struct {
		settings value.Settings
		from, to []string
	}{
		{
			value.Settings{Zone: zone},
			[]string{"date", "timestamp", "timestamp_ltz"},
			[]string{"date", "time(3)", "timestamp(3)", "timestamp_ltz(0)", "timestamp_tz(6)"},
		},
		{
			value.Settings{Dialect: dialect.SQLServer},
			[]string{"date", "datetime2"},
			[]string{"date", "time(3)", "datetime", "smalldatetime", "datetime2(2)", "datetimeoffset(0)"},
		},
	} {
		rapid.Check(t, func(r *rapid.T) {
			typeOf := func(spellings []string) value.Type {
				return newParser(t, rapid.SampledFrom(spellings).Draw(r, "type"), c.settings, Rules{}).to
			}
			from, to := typeOf(c.from), typeOf(c.to)
			cast, err := Cast(from, to, Assign, c.settings)
			if err != nil {
				return
			}
			seconds := rapid.Int64Range(-2e9, 8e9).Draw(r, "seconds")
			stored := FromTime(from, time.Unix(seconds, 100*rapid.Int64Range(0, 1e7-1).Draw(r, "ticks")).UTC())
			want, err := cast.Apply(stored)
			m := datetime.Read(from.Kind, stored, time.UTC)
			got, ok := NewMomentCast(from, to, &c.settings).Apply(&m, new([]byte))
			if got != want || ok != (err == nil) {
				r.Fatalf("%v: got %v, want %v", stored, got, want)
			}
		})
	}
}
