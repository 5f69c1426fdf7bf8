package doctor

import (
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/doctor/reading"
	"copyinto/executor/doctor/remedy"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// namer words what a reading has found in a group of files.
type namer struct {
	*reading.Reading
	census *reading.Census
	// own is the format that the statement declares.
	own plan.Format
}

func (x *examination) namerOf(g *group) namer {
	return namer{g.reading, g.truth().census, x.subject.Plan.Format}
}

func finding(code string, seen *reading.Seen, mark, format string, args ...any) Cause {
	return Cause{
		Code: code, Text: fmt.Sprintf(format, args...), Files: seen.Files, Rows: seen.Count,
		Samples: samplesOf(seen, mark),
	}
}

// everyRow is for what is true of a whole file, which needs one example.
func (n namer) everyRow() *reading.Seen {
	all := n.census.All
	all.Examples, all.Files = all.Examples[:min(len(all.Examples), 1)], nil
	return &all
}

// mendedIn names what a group's fix changes.
func (x *examination) mendedIn(g *group) (causes []Cause) {
	n, a := x.namerOf(g), g.best
	add := func(fix string, found ...Cause) {
		for _, c := range found {
			i := slices.IndexFunc(causes, func(known Cause) bool { return known.Text == c.Text })
			if i < 0 {
				c.Fix, causes = fix, append(causes, Cause{})
				causes[len(causes)-1] = c
			} else if !strings.Contains(causes[i].Fix, fix) && a.form < remedy.Split {
				causes[i].Fix += ", " + fix
			}
		}
	}
	if a.form == remedy.Split {
		add("read the text whole, and find its fields in SQL", n.layout()...)
	}
	for _, choice := range a.choices {
		isDoneInSQL := a.form == remedy.Split && choice.Topic != remedy.Encoding && choice.Topic != remedy.Compression
		isNeeded := g.own == nil || g.own.form != a.form || g.own.chose(choice.Topic)
		isOption := choice.Topic != remedy.Width || a.form < remedy.Staged
		switch saved := g.savedLastRow(); {
		case choice.Settings == nil || !isNeeded || isDoneInSQL || !isOption:
		case choice.Topic == remedy.Quotes && n.own.Delimited.Quote == "" && n.census.Quoted.Count == 0 && saved != nil:
			add(choice.String(), saved...) // FORMAT = 'CSV' is wanted for how it ends rows, and not for its quotes
		case stopsAtRow(choice):
			add(choice.String()+" (for this file only: it would cut a longer one short)", n.about(choice)...)
		default:
			add(choice.String(), n.about(choice)...)
		}
	}
	if a.form >= remedy.Listed {
		add(a.script.Placement, n.placement()...)
	} else if x.subject.Plan.Target == nil && a.chose(remedy.Top) && g.reading.Moved() {
		add("HEADER_ROW = TRUE", n.placement()...)
	}
	if a.form >= remedy.Staged {
		add("a query that leaves them out", slices.DeleteFunc(n.asides(), func(c Cause) bool {
			return slices.ContainsFunc(causes, func(known Cause) bool { return known.Text == c.Text })
		})...)
	}
	for wanted := range g.reading.Spellings {
		if expression := a.script.Expressions[wanted]; expression != "" {
			add(expression, n.column(wanted, a.form >= remedy.Staged || a.chose(remedy.NullsInSQL))...)
		}
	}
	switch {
	case causes != nil || a.form == remedy.AsWritten || g.own != nil && g.own.changesNothing():
	case g.written.err != nil:
		add(a.script.Placement, causeOf(g.written.err))
	case g.truth().census.Bad > 0:
		const text = "the statement would load its malformed rows, or fail for them whatever it tolerates"
		add("a query that leaves them out", Cause{Code: "bad_rows", Text: text})
	default:
		add(a.script.Placement,
			Cause{Code: "values", Text: "the statement changes values as it reads them", Rows: g.written.wrong})
	}
	return causes
}

// savedLastRow names the last row that a server would drop, where the fix keeps it.
func (g *group) savedLastRow() (causes []Cause) {
	for _, h := range g.written.hazards {
		if h.Hazard == fault.VanishingRow && !g.best.saw(h.Hazard) {
			// The hazard's own words give a line of the excerpt.
			const text = "the file ends in an empty field with no row terminator, so the server would drop its last row"
			causes = append(causes, Cause{Code: h.cause.Code, Text: text, Rows: h.cause.Rows})
		}
	}
	return causes
}

// stopsAtRow reports whether a choice sets LASTROW.
func stopsAtRow(choice remedy.Choice) bool {
	return choice.Topic == remedy.Bottom && choice.Settings[0].Value != remedy.Removed
}

func (a *attempt) chose(topic remedy.Topic) bool {
	return slices.ContainsFunc(a.choices, func(c remedy.Choice) bool { return c.Topic == topic })
}

// withUnmended adds what a reading has found that the nearest script may not have mended.
func (x *examination) withUnmended(causes []Cause, g *group) []Cause {
	n := x.namerOf(g)
	found := slices.Concat(n.layout(), n.placement(), n.asides())
	for wanted := range g.reading.Spellings {
		found = append(found, n.column(wanted, true)...)
	}
	for _, c := range found {
		if !slices.ContainsFunc(causes, func(known Cause) bool { return known.Text == c.Text }) {
			c.Advice, causes = unmended, append(causes, Cause{})
			causes[len(causes)-1] = c
		}
	}
	return causes
}

// rejectedAsides names the records that are no data, and that the statement gets rid of only by rejecting them.
func (x *examination) rejectedAsides(g *group) []Cause {
	causes := x.namerOf(g).asides()
	for i := range causes {
		causes[i].Advice = "they are rejected, which the statement tolerates; remove them to have no rejects"
	}
	return causes
}

func alterationCause(a remedy.Alteration, g *group) Cause {
	census := &g.excerpt.census.Columns[a.Wanted]
	cause := Cause{Code: "column_too_narrow", Column: a.Was.Name, Fix: strings.Join(a.SQL, "; ")}
	switch {
	case a.Type == a.Was.Type:
		cause.Code, cause.Text = "not_null", a.Was.Name+" is NOT NULL, but the file often leaves it empty"
		cause.Samples = samplesOf(&census.Empty, "")
	case a.Type.Kind == value.Text && a.Type.Name != a.Was.Type.Name && a.Type.Length <= a.Was.Type.Length:
		cause.Text = a.Was.Name + " has characters that " + types.Spell(a.Was.Type) + " would replace"
	default:
		cause.Text = fmt.Sprintf("%s, which is %s, is too small for many of its values",
			a.Was.Name, types.Spell(a.Was.Type))
	}
	return cause
}
