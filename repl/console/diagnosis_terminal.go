package console

import (
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/executor/session"
)

// briefDiagnosis fits a report to a terminal: one example of each cause, and no line that is wider than the screen
// but for the fixed SQL, which must survive being copied.
func (c *Console) briefDiagnosis(r *doctor.Report) {
	width := widthOr(c.Style.Width)
	if len(r.Causes) == 0 {
		verdict := ": nothing is wrong with " + session.Count(r.Rows, "row")
		c.Text(keepStart(c.inLine(r.Heading()), width-len(verdict)) + verdict)
		return
	}
	c.clearProgress()
	fmt.Fprintln(c.Stdout, c.paint(bold, keepStart(c.inLine(r.Heading()), width)))
	var most int64
	var files []string
	for _, cause := range r.Causes {
		most = max(most, cause.Rows)
		for _, sample := range cause.Samples {
			files = append(files, sample.File)
		}
		files = append(files, cause.Files...)
	}
	for _, cause := range r.Causes {
		c.briefCause(cause, countLead(cause.Rows, most), SharedFolder(files), len(r.Files) == 0)
	}
	for _, change := range r.Changes {
		text := fmt.Sprintf("%s in %s becomes %s", change.Before, change.Column, change.After)
		c.Text(wrap("  changes: ", c.inLine(text), width))
	}
	if r.FixedSQL != "" {
		c.Text("  Fixed:\n    " + indented(r.FixedSQL))
	}
	c.Text(wrap("  ", c.inLine(Verdict(r)), width) + "\n")
}

func (c *Console) briefCause(cause doctor.Cause, lead, folder string, isOneFile bool) {
	width, text := widthOr(c.Style.Width), cause.Text
	if cause.AtLeast {
		text += " (at least so many rows)"
	}
	isShownBySample := len(cause.Samples) > 0 && slices.Equal(cause.Files, []string{cause.Samples[0].File})
	switch {
	case len(cause.Files) > 1:
		text += " (in " + session.Count(int64(len(cause.Files)), "file") + ")"
	case len(cause.Files) == 1 && !isShownBySample:
		text += " (in " + strings.TrimPrefix(cause.Files[0], folder) + ")"
	}
	if cause.Rows == 0 {
		lead = lead[:len(lead)-len("-  ")] + "-  "
	}
	c.Text(wrap(lead, c.inLine(text), width))
	if len(cause.Samples) > 0 {
		c.sample(cause.Samples[0], placeOf(cause.Samples[0], folder, isOneFile), len(lead), width)
	}
	indent := strings.Repeat(" ", len(lead))
	if cause.Fix != "" {
		c.Text(wrap(indent+"fix: ", c.inLine(cause.Fix), width))
	} else if cause.Advice != "" {
		c.Text(wrap(indent+"hint: ", c.inLine(cause.Advice), width))
	}
}
