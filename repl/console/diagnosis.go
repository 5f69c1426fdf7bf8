package console

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"copyinto/executor/doctor"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

const (
	barWidth = 20
	// sampleReach is how much of a sample row is shown on each side of its bad field.
	sampleReach = 36
)

// Text writes a line of a command's own result to standard output.
func (c *Console) Text(text string) {
	c.clearProgress()
	fmt.Fprintln(c.Stdout, c.shown(text))
}

// Diagnosis writes the doctor's report on one load to standard output.
func (c *Console) Diagnosis(r *doctor.Report) error {
	if strings.HasPrefix(c.Style.Format, "json") {
		encoder := json.NewEncoder(c.results())
		encoder.SetEscapeHTML(false)
		return encoder.Encode(c.forPrograms(r))
	}
	c.Text(r.Place + ": " + diag.Clip(strings.Join(strings.Fields(c.Secrets.MaskMessage(r.Statement)), " "), 70))
	if len(r.Causes) == 0 {
		c.Text("  Nothing is wrong with its " + session.Count(r.Rows, "row") + ".\n")
		return nil
	}
	most := int64(1)
	for _, cause := range r.Causes {
		most = max(most, cause.Rows)
	}
	for _, cause := range r.Causes {
		c.cause(cause, most)
	}
	if r.FixedSQL != "" {
		c.Text("\n  Fixed:\n\n    " + strings.ReplaceAll(r.FixedSQL, "\n", "\n    "))
	}
	c.Text("\n  " + verdict(r) + "\n")
	return nil
}

func (c *Console) cause(cause doctor.Cause, most int64) {
	c.Text("\n  " + diag.Escape(cause.Text))
	if cause.Rows > 0 {
		count := session.Count(cause.Rows, "row")
		if cause.AtLeast {
			count = "at least " + count
		}
		c.Text("    " + strings.Repeat("█", int(max(1, cause.Rows*barWidth/most))) + " " + count)
	}
	for _, s := range cause.Samples {
		before := s.Before
		if len(before) > sampleReach {
			before = "..." + strings.ToValidUTF8(before[len(before)-sampleReach:], "")
		}
		before = diag.Escape(fmt.Sprintf("    %s:%d  %s", s.File, s.Line, before))
		marked := diag.Escape(diag.Clip(s.Marked, sampleReach))
		c.Text(before + marked + diag.Escape(diag.Clip(s.After, sampleReach)) + "\n" + diag.Caret(before, marked))
	}
	if cause.Fix != "" {
		c.Text("    fix: " + cause.Fix)
	} else if cause.Advice != "" {
		c.Text("    hint: " + cause.Advice)
	}
}

func verdict(r *doctor.Report) string {
	var badData int64
	for _, cause := range r.Causes {
		if cause.BadData {
			badData += cause.Rows
		}
	}
	before, after := session.Count(r.RejectsBefore, "reject"), session.Count(r.RejectsAfter, "reject")
	checked := session.Count(r.Rows, "row")
	text := fmt.Sprintf("No change to the statement helps: %s in %s", before, checked)
	switch {
	case r.FixedSQL != "" && r.Broken:
		text = fmt.Sprintf("Proven by a dry run: an error before, %s after", after)
	case r.FixedSQL != "" && r.RejectsBefore == 0:
		text = fmt.Sprintf("Proven by a dry run: no error showed this before; %s in %s after", after, checked)
	case r.FixedSQL != "":
		text = fmt.Sprintf("Proven by a dry run: %s before, %s after", before, humanize.Comma(r.RejectsAfter))
	case r.RejectsBefore == 0:
		return "No change to the statement helps."
	}
	switch {
	case badData == 0:
		return text + "."
	case badData == 1 && r.RejectsAfter == 1:
		return text + "; that one is bad data."
	case badData == r.RejectsAfter:
		return text + "; those " + humanize.Comma(badData) + " are bad data."
	}
	return text + "; bad data explains " + humanize.Comma(badData) + "."
}

type jsonReport struct {
	Place         string      `json:"place"`
	Statement     string      `json:"statement"`
	Causes        []jsonCause `json:"causes"`
	RejectsBefore int64       `json:"rejects_before"`
	RejectsAfter  int64       `json:"rejects_after"`
	FixedSQL      *string     `json:"fixed_sql"`
}

type jsonCause struct {
	Cause   string `json:"cause"`
	Rows    int64  `json:"rows"`
	Fix     string `json:"fix,omitempty"`
	Hint    string `json:"hint,omitempty"`
	BadData bool   `json:"bad_data,omitempty"`
}

func (c *Console) forPrograms(r *doctor.Report) jsonReport {
	mask := c.Secrets.MaskMessage
	report := jsonReport{mask(r.Place), mask(r.Statement), []jsonCause{}, r.RejectsBefore, r.RejectsAfter, nil}
	if r.FixedSQL != "" {
		report.FixedSQL = new(mask(r.FixedSQL))
	}
	for _, cause := range r.Causes {
		shown := jsonCause{mask(cause.Text), cause.Rows, mask(cause.Fix), mask(cause.Advice), cause.BadData}
		report.Causes = append(report.Causes, shown)
	}
	return report
}
