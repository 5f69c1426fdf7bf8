package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/format/sniff"
	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// dateFormats offers each format that the first column of bad dates could be in.
func dateFormats(c *clues) []remedy {
	for column := range c.columnCount() {
		var bad []string
		if faults := c.columns[column]; faults != nil {
			bad = slices.DeleteFunc(slices.Clone(faults.values[fault.Conversion]), sniff.IsPlaceholder)
		}
		if seen := c.saw(fault.EpochDate); bad == nil && seen != nil && seen.Column == column+1 {
			bad = c.sampled(column)
		}
		if c.plan.Columns[column].Type.Kind.IsTemporal() && len(bad) > 0 {
			if remedies := c.formatsFor(column, bad); remedies != nil {
				return remedies
			}
		}
	}
	return nil
}

func (c *clues) columnCount() int {
	if c.plan == nil {
		return 0
	}
	return len(c.plan.Columns)
}

// formatsFor keeps the formats that read the most of a column's values, and more than are read now.
func (c *clues) formatsFor(column int, bad []string) []remedy {
	target, texts := c.plan.Columns[column], slices.Concat(bad, c.sampled(column))
	var best []remedy
	most := readable(target.Type, c.plan.Settings, c.plan.Rules, texts) + 1
	for _, model := range sniff.ModelsOfAny(bad) {
		settings, r := c.dateRemedy(target, model)
		switch n := readable(target.Type, settings, c.plan.Rules, texts); {
		case c.spoilsOtherDates(column, settings) || c.mixesOrders(column, settings):
		case n > most:
			best, most = []remedy{r}, n
		case n == most:
			best = append(best, r)
		}
	}
	return best
}

// spoilsOtherDates reports whether another column is written another way. One setting serves them all,
// so it would reject some of that column's dates, and swap the day and month of the rest.
func (c *clues) spoilsOtherDates(mended int, settings value.Settings) bool {
	for i, column := range c.plan.Columns {
		if i == mended || !column.Type.Kind.IsTemporal() {
			continue
		}
		texts := c.sampled(i)
		readNow := readable(column.Type, c.plan.Settings, c.plan.Rules, texts)
		if readable(column.Type, settings, c.plan.Rules, texts) < readNow {
			return true
		}
	}
	return false
}

// mixesOrders reports whether a format would break half as many of a column's dates as it mends.
// Then neither order is the file's, and the dates that read both ways would load as a guess.
func (c *clues) mixesOrders(column int, settings value.Settings) bool {
	t, mended, broken := c.plan.Columns[column].Type, 0, 0
	for text := range slices.Chunk(c.sampled(column), 1) {
		change := readable(t, settings, c.plan.Rules, text) - readable(t, c.plan.Settings, c.plan.Rules, text)
		mended, broken = mended+max(change, 0), broken+max(-change, 0)
	}
	return broken > 0 && broken*2 >= mended
}

func (c *clues) holdsSerialDates(column int) bool {
	return column >= 0 && c.plan.Columns[column].Type.Kind.IsTemporal() &&
		sniff.CouldBeSerialDates(c.sampled(column)...)
}

func serialDatesIn(column string) Cause {
	return Cause{
		Text:   column + " holds a spreadsheet's day numbers, which the server does not read as such",
		Advice: "save the file with its dates formatted, or use copyinto load with --date-format serial",
	}
}

// serialDates finds the columns where such numbers cost no row, because Snowflake takes them for seconds since 1970.
func (c *clues) serialDates() (causes []Cause) {
	for i := range c.columnCount() {
		if c.columns[i] == nil && c.holdsSerialDates(i) {
			causes = append(causes, serialDatesIn(c.plan.Columns[i].Name))
		}
	}
	return causes
}

// shortYears declares the century that a format with YYYY leaves out.
func shortYears(c *clues) []remedy {
	seen := c.saw(fault.ShortYear)
	if seen == nil || seen.Column == 0 {
		return nil
	}
	column, model := c.plan.Columns[seen.Column-1], c.plan.Settings.TimestampFormat
	if column.Type.Kind == value.Date {
		model = c.plan.Settings.DateFormat
	}
	if !strings.Contains(model, "YYYY") {
		return nil
	}
	settings, r := c.dateRemedy(column, strings.Replace(model, "YYYY", "YY", 1))
	if c.spoilsOtherDates(seen.Column-1, settings) {
		return nil
	}
	return []remedy{r}
}

// readable counts the texts that convert, other than as seconds since 1970. Under a format that is refused, none does.
func readable(t value.Type, settings value.Settings, rules convert.Rules, texts []string) int {
	isEpoch := func(_ string, outcome convert.Outcome) bool { return outcome.Flags&convert.EpochAsDate != 0 }
	trial := sniff.Trial{Type: t, Settings: settings, Rules: rules, Misread: isEpoch}
	_, failures, _ := trial.Run(texts)
	return len(texts) - failures
}

// dateRemedy declares a format as the statement can: Snowflake takes the model, and T-SQL only the order of its parts.
func (c *clues) dateRemedy(column plan.Column, model string) (value.Settings, remedy) {
	settings, cause := c.plan.Settings, fmt.Sprintf("%s is written as %s", column.Name, model)
	if c.copyInto() != nil {
		name, format := "TIMESTAMP_FORMAT", &settings.TimestampFormat
		switch column.Type.Kind {
		case value.Date:
			name, format = "DATE_FORMAT", &settings.DateFormat
		case value.Time:
			name, format = "TIME_FORMAT", &settings.TimeFormat
		}
		*format = model
		return settings, c.option(cause, vocabulary.SnowflakeText(name)(model))
	}
	settings.DateOrder = cmp.Or(sniff.Order(model), settings.DateOrder)
	if _, ok := c.stmt.(*grammar.FabricCopy); ok {
		return settings, c.option(cause, vocabulary.One("DATEFORMAT", "'"+settings.DateOrder+"'"))
	}
	setOrder := func(d *draft, _ grammar.Statement) { d.dateOrder = settings.DateOrder }
	return settings, remedy{{cause: cause, change: "SET DATEFORMAT " + settings.DateOrder, edits: []edit{setOrder}}}
}
