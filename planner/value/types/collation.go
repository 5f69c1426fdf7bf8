package types

import (
	"slices"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/builtin"
	"copyinto/planner/value"
)

var (
	errCollation = &diag.Kind{
		Text: "unknown collation {1}",
		TSQL: diag.TSQL{Number: 448, Level: 16, State: 1, Text: "Invalid collation '{1}'.", Reach: diag.ReachScope},
	}
	errCollateType = &diag.Kind{
		Text: "COLLATE applies to text, not to {1}",
		TSQL: diag.Server(447, 1, diag.ReachScope,
			"Expression type {1} is invalid for COLLATE clause."),
	}
)

// Collate gives text type t the named collation.
func Collate(d dialect.Dialect, t value.Type, name string) (value.Type, error) {
	if t.Kind != value.Text {
		return t, errCollateType.New(t.Name)
	}
	if d.IsTSQL() {
		return collateTSQL(d, t, name)
	}
	t.Collation = value.Collation{}
	for i, specifier := range strings.Split(strings.ToLower(name), "-") {
		switch specifier {
		case "ci", "upper", "lower":
			t.Collation.IgnoreCase = true
		case "ai":
			t.Collation.IgnoreAccents = true
		case "rtrim":
			t.Collation.IgnoreTrailingSpaces = true
		case "pi", "trim", "ltrim":
			return t, diag.NotSupported.New("the collation specifier " + specifier)
		case "cs", "as", "ps", "fl", "fu":
		default:
			// The first may be a locale, such as fr_CA.
			if i > 0 {
				return t, errCollation.New(name)
			}
		}
	}
	return t, nil
}

func collateTSQL(d dialect.Dialect, t value.Type, name string) (value.Type, error) {
	lower := strings.ToLower(name)
	if lower == "database_default" || lower == "catalog_default" {
		t.Collation, t.CodePage = sets[d].Text.Collation, 0
		return t, nil
	}
	parts := strings.Split(lower, "_")
	has := func(part string) bool { return slices.Contains(parts[1:], part) }
	if !isCollation(d, parts) {
		return t, errCollation.New(name)
	}
	t.Collation = value.Collation{IgnoreCase: has("ci"), IgnoreAccents: has("ai"), IgnoreTrailingSpaces: true}
	t.CodePage = codePageOf(parts)
	if has("utf8") && t.Unit == value.CodePageBytes {
		t.Unit = value.UTF8Bytes
	}
	return t, nil
}

// isCollation reports whether the parts of a name are a language, perhaps a version, and then sensitivities.
func isCollation(d dialect.Dialect, parts []string) bool {
	end := slices.IndexFunc(parts, func(part string) bool {
		return slices.Contains([]string{"ci", "cs", "bin", "bin2"}, part)
	})
	if end < 1 {
		return false
	}
	for _, part := range parts[end+1:] {
		if !slices.Contains([]string{"ai", "as", "ks", "ws", "sc", "vss", "utf8"}, part) {
			return false
		}
	}
	if slices.Contains([]string{"90", "100", "140", "160"}, parts[end-1]) {
		end--
	}
	return builtin.Has(d, builtin.Collation, strings.Join(parts[:end], "_"))
}

// CollationName names a collation that behaves as text type t's does; "" for Snowflake's default.
func CollationName(t value.Type) string {
	c := t.Collation
	pick := func(set bool, yes, no string) string {
		if set {
			return yes
		}
		return no
	}
	sensitivity := pick(c.IgnoreCase, "_CI", "_CS") + pick(c.IgnoreAccents, "_AI", "_AS")
	switch {
	case t.Kind != value.Text, c == value.Collation{}:
		return ""
	case isSnowflake(t):
		folding := pick(c.IgnoreCase, "-ci", "") + pick(c.IgnoreAccents, "-ai", "")
		return "en" + folding + pick(c.IgnoreTrailingSpaces, "-rtrim", "")
	case t.Unit != value.UTF8Bytes && t.CodePage != 0:
		return collationOfPage(t.CodePage) + sensitivity
	case t.Unit != value.UTF8Bytes:
		return "SQL_Latin1_General_CP1" + sensitivity
	case c == padOnly:
		return "Latin1_General_100_BIN2_UTF8"
	}
	return "Latin1_General_100" + sensitivity + "_KS_WS_SC_UTF8"
}
