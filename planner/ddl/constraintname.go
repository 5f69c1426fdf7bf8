package ddl

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

var namePrefixes = map[catalog.ConstraintKind]string{
	catalog.PrimaryKey: "PK",
	catalog.Unique:     "UQ",
	catalog.ForeignKey: "FK",
	catalog.Check:      "CK",
}

// constraintName returns the written name if it is free, or makes one in the vendor's shape.
// A made name ends in a hash where the vendor's ends in a random number, so that runs agree.
func (b *builder) constraintName(written *grammar.Ident, prefix, column string) (string, error) {
	if written != nil {
		name := b.sc.Ident(*written)
		if b.isConstraintName(name) {
			return "", NotCreated(errConstraintExists.New(name).At(written.Span()))
		}
		return name, nil
	}
	const tableLetters, columnLetters, keyLetters = 9, 5, 8
	for attempt := 0; ; attempt++ {
		hash := xxh3.HashString(fmt.Sprint(b.t.Name, prefix, column, attempt))
		table := func(letters int) string { return clip(b.t.Name.Object, letters) }
		var name string
		switch {
		case !b.dialect().IsTSQL():
			name = fmt.Sprintf("SYS_CONSTRAINT_%016x", hash)
		case prefix == "PK" || prefix == "UQ":
			name = fmt.Sprintf("%s__%s__%016X", prefix, table(keyLetters), hash)
		case column == "":
			name = fmt.Sprintf("%s__%s__%08X", prefix, table(tableLetters), uint32(hash))
		default:
			name = fmt.Sprintf("%s__%s__%s__%08X",
				prefix, table(tableLetters), clip(column, columnLetters), uint32(hash))
		}
		if !b.t.HasConstraint(b.dialect(), name) {
			return name, nil
		}
	}
}

func clip(name string, letters int) string {
	kept, _ := convert.Prefix(name, letters, value.Characters)
	return kept
}

// isConstraintName reports whether a name is taken. In T-SQL all of a schema's constraints share their names.
func (b *builder) isConstraintName(name string) bool {
	d := b.dialect()
	if b.t.HasConstraint(d, name) {
		return true
	}
	if !d.IsTSQL() || b.t.Temporary {
		return false
	}
	for _, other := range b.sc.Catalog.Namesakes(name).Tables {
		if !other.Name.Within(b.t.Name.OfSchema(), other.Dialect, d) {
			continue
		}
		// A table of the same name is reported as that.
		if !strings.EqualFold(other.Name.Object, b.t.Name.Object) && other.HasConstraint(d, name) {
			return true
		}
	}
	return false
}
