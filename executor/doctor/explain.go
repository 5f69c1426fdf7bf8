package doctor

import (
	"fmt"
	"strings"

	"copyinto/executor/format/sniff"
	"copyinto/planner/plan/fault"
)

// explain names the cause of rows that no fix mended.
func (c *clues) explain(g *group) Cause {
	const staging = "load it as text into a staging table, and convert it from there"
	if field, terminator := c.absentTerminator(); field > 0 {
		return Cause{
			Text:   formatFileCause(field, terminator),
			Advice: `in the format file, write the data file's terminator in double quotes, with \" for a quote`,
		}
	}
	switch {
	case g.kind == fault.ColumnCount && len(c.otherSeparator) > 0:
		return Cause{
			Text:   c.suspect.Name + " has another separator than " + listOf(c.otherSeparator),
			Advice: "load them with separate statements",
		}
	case g.sort == topRow && len(c.headless) > 0:
		return Cause{
			Text:   c.suspect.Name + " has a header, and there is none in " + listOf(c.headless),
			Advice: "skipping it would lose a row of those: load them with separate statements",
		}
	case c.layout != nil && g.lastRecord <= int64(c.layout.Titles):
		return Cause{
			Text:   "the file starts with titles",
			Advice: "this statement can skip only rows that have as many fields as the data: remove them from the file",
		}
	case g.sort == blankRow:
		return Cause{
			Text:   blankCause,
			Advice: "no option of this statement passes over them: remove them from the file",
		}
	case c.isFooter(g):
		return Cause{Text: footerCause, Advice: "no option of this statement leaves it out: remove it from the file"}
	case g.sort == placeholderRow:
		return Cause{
			Text:   fmt.Sprintf("%s has %s for NULL", g.column, g.samples[0].Marked),
			Advice: "this statement has no option for that: " + staging + " with NULLIF",
		}
	case g.detail == fault.TooManyFields &&
		(!c.mostRowsHave(fault.ColumnCount) || c.layout != nil && c.layout.HasWidth(c.plan.Format.Delimited.Width)):
		return Cause{
			Text:    "a value holds the separator and is not in quotes",
			BadData: true,
			Advice:  "have the file's producer quote its fields",
		}
	case g.kind == fault.Truncation && c.holdsSurplusFields(c.columnNamed(g.column)):
		return Cause{
			Text:    "a value holds the separator and is not in quotes, so the last column takes the rest of the line",
			BadData: true,
			Advice:  "have the file's producer quote its fields",
		}
	case g.kind == fault.ColumnCount:
		return Cause{
			Text:    "the rows do not have the number of fields that the statement expects",
			BadData: !c.mostRowsHave(fault.ColumnCount),
		}
	case g.kind == fault.Quoting:
		return Cause{
			Text:    "a quote is out of place",
			BadData: true,
			Advice:  "a quote within a quoted field must be doubled",
		}
	case g.kind == fault.Encoding:
		return Cause{
			Text:   "the file is not in the encoding that the statement reads",
			Advice: "if all of it is in one other encoding, declare that; else save it as UTF-8",
		}
	case g.kind == fault.NotNull:
		return Cause{Text: g.column + " is empty, but is NOT NULL", BadData: true}
	case g.kind == fault.Conversion && c.holdsSerialDates(c.columnNamed(g.column)):
		return serialDatesIn(g.column)
	case g.kind == fault.Conversion && c.hasFormattedNumbers(g):
		return Cause{
			Text:   g.column + " has numbers with separators, decimal commas, currency signs or brackets",
			Advice: staging + ", or use copyinto load",
		}
	case g.kind == fault.Conversion && c.hasOwnDateFormat(g):
		return Cause{Text: g.column + " has its dates in a format that no option can set for it alone", Advice: staging}
	case g.column != "" && g.kind <= fault.Truncation:
		return Cause{Text: g.column + " has values that its type cannot hold", BadData: true}
	}
	return Cause{Text: "the rows have a " + strings.ReplaceAll(g.kind.String(), "_", " ") + " fault", BadData: true}
}

// hasOwnDateFormat reports whether most rows fail for one column whose values are shaped like dates.
func (c *clues) hasOwnDateFormat(g *group) bool {
	i := c.columnNamed(g.column)
	if i < 0 || !c.plan.Columns[i].Type.Kind.IsTemporal() || c.columns[i] == nil {
		return false
	}
	return c.columns[i].count[fault.Conversion]*2 > c.result.Parsed && sniff.Models(g.samples[0].Marked) != nil
}

func (c *clues) hasFormattedNumbers(g *group) bool {
	i, text := c.columnNamed(g.column), strings.Trim(g.samples[0].Marked, `"`)
	return i >= 0 && c.plan.Columns[i].Type.Kind.IsNumber() &&
		sniff.IsNumber(text) && strings.Trim(text, "-.0123456789") != ""
}
