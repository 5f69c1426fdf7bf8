package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/format/record"
	"copyinto/executor/format/sniff"
	"copyinto/executor/format/vocabulary"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

// faulty lists the columns that have bad values, in order.
func (c *clues) faulty() []int { return slices.Sorted(maps.Keys(c.columns)) }

// columnNamed is a column's index, or -1.
func (c *clues) columnNamed(name string) int {
	return slices.IndexFunc(c.plan.Columns, func(column plan.Column) bool { return column.Name == name })
}

// sampled gives a column's texts from the start of the file.
func (c *clues) sampled(column int) []string {
	var texts []string
	if field := c.fieldOf(column); c.layout != nil && field >= 0 && field < c.layout.Width {
		for _, row := range c.layout.Rows {
			if !sniff.IsPlaceholder(row[field]) {
				texts = append(texts, row[field])
			}
		}
	}
	return texts
}

func placeholders(c *clues) []remedy {
	var found, quoted []string
	for _, column := range c.faulty() {
		for _, text := range c.columns[column].values[fault.Conversion] {
			isSpaces := text != "" && strings.TrimSpace(text) == ""
			if sniff.IsPlaceholder(text) && !isSpaces && !slices.Contains(found, text) {
				found, quoted = append(found, text), append(quoted, strconv.Quote(text))
			}
		}
	}
	if found == nil {
		return nil
	}
	cause := "the file writes NULL as " + listOf(quoted)
	if slices.ContainsFunc(c.plan.Columns, c.holdsTextOf(found)) {
		cause += " (the fix makes it NULL in the text columns too)"
	}
	return []remedy{c.option(cause, vocabulary.Say(c.words.Nulls, slices.Concat(c.plan.Format.NullIf, found)))}
}

// holdsTextOf tests whether a text column has any of these values near the top of the file.
func (c *clues) holdsTextOf(texts []string) func(plan.Column) bool {
	return func(column plan.Column) bool {
		field := c.fieldOf(c.columnNamed(column.Name))
		holdsOne := func(row []string) bool { return row[field] != "" && slices.Contains(texts, row[field]) }
		return column.Type.Kind == value.Text && c.layout != nil && field >= 0 && field < c.layout.Width &&
			slices.ContainsFunc(c.layout.Rows, holdsOne)
	}
}

// narrowColumns widens every column that its values do not fit.
func narrowColumns(c *clues) []remedy {
	var r remedy
	for i := range c.columnCount() {
		if c.plan.Target == nil {
			break
		}
		column := c.plan.Target.Columns[i]
		if wider := c.widerType(i, column.Type); wider != column.Type {
			cause := fmt.Sprintf("%s, which is %s, cannot hold its values", column.Name, types.Spell(column.Type))
			column.Type = wider
			r = append(r, c.alterColumn(cause, column, "SET DATA TYPE "+types.Spell(wider)))
		}
	}
	return []remedy{r}
}

func (c *clues) widerType(column int, t value.Type) value.Type {
	d := c.plan.Target.Dialect
	faults := cmp.Or(c.columns[column], &columnFaults{})
	sawHere := func(hazard fault.Hazard) bool { return c.saw(hazard) != nil && c.saw(hazard).Column == column+1 }
	tooLong := faults.count[fault.Truncation]+faults.count[fault.Overflow] > 0
	switch {
	case t.Kind == value.Text && sawHere(fault.ReplacedCharacters):
		return types.NVarchar(d, min(t.Length, 4000))
	case t.Kind == value.Text && c.holdsSurplusFields(column):
	case (t.Kind == value.Text || t.Kind == value.Binary) && tooLong:
		length := 10
		for _, factor := range slices.Repeat([]float64{2, 2.5, 2}, 8) { // 10, 20, 50, 100, ...
			if length < faults.longest {
				length = int(float64(length) * factor)
			}
		}
		return types.Varying(t, length)
	case t.Kind == value.Integer && (tooLong || c.isStoredAsBigInt(column)):
		return types.BigInt
	case t.Kind.IsExact() && (tooLong || sawHere(fault.DigitsLost)):
		whole, places := types.Digits(t)-t.Scale, t.Scale
		texts := slices.Concat(faults.values[fault.Truncation], faults.values[fault.Overflow], c.sampled(column))
		for _, text := range texts {
			if shape, ok := convert.ShapeOf(text, &c.plan.Rules); ok {
				whole, places = max(whole, shape.Whole), max(places, shape.Places)
			}
		}
		whole = min(whole, types.MaxPrecision-places)
		if whole > 0 {
			return types.Decimal(d, whole+places, places)
		}
	}
	return t
}

// holdsSurplusFields reports whether a column's values are too long only because further fields were joined to them.
func (c *clues) holdsSurplusFields(column int) bool {
	format, faults := c.plan.Format.Delimited, c.columns[column]
	if !format.Stream || faults == nil || c.fieldOf(column) != format.Width-1 || format.Width < 2 {
		return false
	}
	values := faults.values[fault.Truncation]
	lacksSeparator := func(text string) bool { return !strings.Contains(text, format.FieldTerminator) }
	return len(values) > 0 && !slices.ContainsFunc(values, lacksSeparator)
}

// isStoredAsBigInt finds the Parquet columns that a reader which does not narrow refuses whole.
func (c *clues) isStoredAsBigInt(column int) bool {
	return c.plan.Format.Parquet.NoNarrowing && slices.ContainsFunc(c.stored, func(stored record.Heading) bool {
		target := c.plan.Columns[column]
		return stored.Name == target.Name &&
			stored.Type.Kind == value.Integer && stored.Type.Precision > target.Type.Precision
	})
}

// commonShare is the share of rows above which missing values are the file's habit, and not mistakes in it.
const commonShare = 0.05

func missingValues(c *clues) []remedy {
	var r remedy
	for _, i := range c.faulty() {
		table, missing := c.plan.Target, c.columns[i].count[fault.NotNull]
		if missing < 2 || float64(missing) < commonShare*float64(c.result.Parsed) {
			continue
		}
		column := table.Columns[i]
		if key := table.PrimaryKey(); key == nil || !slices.Contains(key.Columns, column.Name) {
			column.NotNull = false
			cause := column.Name + " is NOT NULL, but the file often leaves it empty"
			r = append(r, c.alterColumn(cause, column, "DROP NOT NULL"))
		}
	}
	return []remedy{r}
}

// alterColumn proposes a new definition. T-SQL restates it whole, where Snowflake names the change.
func (c *clues) alterColumn(cause string, column catalog.Column, snowflakeChange string) *fix {
	change := snowflakeChange
	if ddl.RulesOf(c.scope).RestatesColumns {
		change = types.Spell(column.Type)
		if column.NotNull {
			change += " NOT"
		}
		change += " NULL"
	}
	table := c.scope.Spell(c.plan.Target.NameIn(c.plan.Dialect))
	alter := fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s %s", table, c.scope.Identifier(column.Name), change)
	return &fix{
		cause: cause, change: alter, edits: []edit{before(alter)},
		altersTable: true, column: c.columnNamed(column.Name) + 1,
	}
}
