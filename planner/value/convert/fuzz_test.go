package convert

import (
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"copyinto/grammar/dialect"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// subject is a parser beside its own general path.
type subject struct {
	*Parser
	general parseFunc
	unload  Formatter
	reload  *Parser
}

func subjects(t testing.TB) (all []subject) {
	zone, _ := LoadZone("America/Los_Angeles")
	tsqlTypes := []string{
		"bit", "tinyint", "int", "bigint", "decimal(5,2)", "decimal(4,4)", "decimal(38,20)", "money", "smallmoney",
		"real", "float", "char(4)", "nvarchar(4)", "date", "time(3)", "datetime", "smalldatetime", "datetime2(2)",
		"datetimeoffset", "uniqueidentifier",
	}
	snowflakeTypes := []string{
		"boolean", "int", "number(17,1)", "float", "varchar(4)", "binary(4)", "date", "time", "timestamp",
		"timestamp_ltz", "timestamp_tz(3)", "variant",
	}
	for _, c := range []struct {
		settings value.Settings
		rules    Rules
		types    []string
	}{
		{value.Settings{Zone: zone}, Snowflake, snowflakeTypes},
		{
			value.Settings{
				DateFormat:      "YYYY-MM-DD",
				TimeFormat:      "HH24:MI:SS",
				TimestampFormat: "YYYY-DD-MM HH24:MI:SS",
			},
			Rules{DecimalComma: true, Thousands: "."},
			snowflakeTypes,
		},
		{value.Settings{Dialect: dialect.SQLServer, Exact: true}, BulkInsert, tsqlTypes},
		{value.Settings{Dialect: dialect.SQLServer, DateOrder: "dmy"}, TSQLCast, tsqlTypes},
		{value.Settings{Dialect: dialect.Fabric}, Parser2, tsqlTypes},
	} {
		plain := value.Settings{Dialect: c.settings.Dialect, Zone: c.settings.Zone}
		for _, spelling := range c.types {
			s := subject{
				Parser: newParser(t, spelling, c.settings, c.rules),
				reload: newParser(t, spelling, plain, CastRules[plain.Dialect]),
			}
			s.unload, _ = Unload(s.to, plain)
			switch kind := s.to.Kind; {
			case kind.IsExact():
				s.general = newExactParser(s.to, c.rules, c.settings.Exact).general
			case kind == value.Float:
				s.general = newFloatParser(s.to, c.rules).general
			case kind.IsTemporal():
				s.general = newMomentParser(s.to, c.settings, c.rules).general
			default:
				s.general = s.Parse
			}
			all = append(all, s)
		}
	}
	return all
}

// verify checks that every path agrees, that a fault has a wording, and that a value survives unloading.
func (s subject) verify(t interface{ Fatalf(string, ...any) }, text string) {
	scratch := []byte("in use")
	v, o := s.Parse(text, &scratch)
	if want, outcome := s.general(text, &scratch); v != want || o != outcome {
		t.Fatalf("%q into %s: fast %v %v, general %v %v", text, types.Spell(s.to), v, o, want, outcome)
	}
	isStored := s.StoredLength > 0 && len(text) == s.StoredLength && IsStoredMoment(text)
	if isStored && (v != value.OfText(text) || o != Outcome{}) {
		t.Fatalf("%q into %s: it passes for stored, and gives %v %v", text, types.Spell(s.to), v, o)
	}
	if checked := s.Check(text, &scratch); checked.Fault != o.Fault || checked.Flags&^Wide != o.Flags&^Wide {
		t.Fatalf("%q into %s: checked %v, parsed %v", text, types.Spell(s.to), checked, o)
	}
	if o.Fault != fault.None && s.Err(text, o).Error() == "" {
		t.Fatalf("%q into %s: no wording", text, types.Spell(s.to))
	}
	if o.Fault != fault.None || v.IsNull() {
		return
	}
	unloaded := string(s.unload(nil, v))
	if again, _ := s.reload.Parse(unloaded, &scratch); again != v {
		t.Fatalf("%q into %s: %v unloads as %q, which loads as %v", text, types.Spell(s.to), v, unloaded, again)
	}
}

func TestFastPathsAgreeWithGeneralOnes(t *testing.T) {
	all := subjects(t)
	texts := rapid.OneOf(
		rapid.StringMatching(`-?[0-9]{0,20}(\.[0-9]{0,20})?`),
		rapid.StringMatching(`-?[0-9]{1,3}\.[0-9]{14,18}|900719925474099[0-9]\.?[05]0?`),
		rapid.StringMatching(`-?[0-9]{0,2}\.?[0-9]{0,19}[eE][-+0-9][0-4][0-9]`),
		rapid.StringMatching(`[-+ ]?[0-9./:,]{1,19}(e-?[0-9]{1,3})?`),
		rapid.StringMatching(`((00|17|19|20|99)[0-9]{2}-[01][0-9]-[0-3][0-9][ T]?)?([0-2][0-9]:[0-6][0-9]:[0-6][0-9](\.[0-9]{0,10})?)?(Z|[-+][01][0-5]:[036]0)?`),
	)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(texts, 30, 30).Draw(t, "texts") {
			for _, s := range all {
				s.verify(t, text)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	seeds := []string{
		"-12.50", "1e5", "1.234,5", "2024-01-31 10:00:00.997", "Apr 15, 1996 4 PM", "0aff", `{"a":[1]}`, "é😀",
		"1700000000",
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	all := subjects(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range all {
			if utf8.ValidString(text) {
				s.verify(t, text)
			}
		}
	})
}
