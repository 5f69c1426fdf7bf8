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
	filesShown  = 10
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
	if c.ShowsTables() {
		c.briefDiagnosis(r)
		return nil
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
	c.changesAndFiles(r)
	if r.FixedSQL != "" {
		c.Text("\n  Fixed:\n\n    " + indented(r.FixedSQL))
	}
	c.Text("\n  " + Verdict(r) + "\n")
	return nil
}

// indented shows the lines of SQL, however its script ends them.
func indented(sql string) string {
	return strings.NewReplacer("\r\n", "\n    ", "\n", "\n    ").Replace(sql)
}

func (c *Console) cause(cause doctor.Cause, most int64) {
	if cause.Files != nil {
		cause.Text = doctor.ListOf(cause.Files) + ": " + cause.Text
	}
	c.Text("\n  " + diag.Escape(cause.Text))
	if cause.Rows > 0 {
		c.Text("    " + strings.Repeat("█", int(max(1, cause.Rows*barWidth/most))) + " " + cause.Count())
	}
	for _, s := range cause.Samples {
		before := s.Before
		if len(before) > sampleReach {
			before = "..." + strings.ToValidUTF8(before[len(before)-sampleReach:], "")
		}
		before = diag.Escape(fmt.Sprintf("    %s:%d  %s", s.File, s.Line, before))
		marked := diag.Escape(diag.Clip(s.Marked, sampleReach))
		if marked == "" {
			c.Text(before + diag.Escape(diag.Clip(s.After, 2*sampleReach)))
			continue
		}
		c.Text(before + marked + diag.Escape(diag.Clip(s.After, sampleReach)) + "\n" + diag.Caret(before, marked))
	}
	if cause.Fix != "" {
		c.Text("    fix: " + cause.Fix)
	} else if cause.Advice != "" {
		c.Text("    hint: " + cause.Advice)
	}
}

func (c *Console) changesAndFiles(r *doctor.Report) {
	if r.Changes != nil {
		c.Text("\n  Values that load now, and change:")
	}
	for _, change := range r.Changes {
		c.Text(diag.Escape(fmt.Sprintf("    %s: %s becomes %s", change.Column, change.Before, change.After)))
	}
	shown := 0
	for _, file := range r.Files {
		if len(r.Files) > filesShown && file.RejectsBefore+file.RejectsAfter == 0 || shown == filesShown {
			continue
		}
		if shown++; shown == 1 {
			c.Text("\n  Of " + session.Count(int64(len(r.Files)), "file") + ":")
		}
		rows, rejects := session.Count(file.Rows, "row"), session.Count(file.RejectsBefore, "reject")
		line := fmt.Sprintf("    %s: %s, %s", file.Name, rows, rejects)
		if r.FixedSQL != "" {
			line += " before, " + humanize.Comma(file.RejectsAfter) + " after"
		}
		c.Text(diag.Escape(line))
	}
}

// Verdict is the sentence that ends a report with causes.
func Verdict(r *doctor.Report) string {
	var badData int64
	for _, cause := range r.Causes {
		if cause.BadData {
			badData += cause.Rows
		}
	}
	before, after := session.Count(r.RejectsBefore, "reject"), humanize.Comma(r.RejectsAfter)
	text := before + " in " + session.Count(r.Rows, "row")
	switch {
	case r.Proven && r.Broken:
		text = fmt.Sprintf("Proven on %s, value for value: an error before, %s after",
			session.Count(r.Loaded, "row"), session.Count(r.RejectsAfter, "reject"))
	case r.Proven:
		rows := session.Count(r.Loaded, "row")
		text = fmt.Sprintf("Proven on %s, value for value: %s before, %s after", rows, before, after)
	case r.FixedSQL != "":
		return "Not proven: " + diag.Escape(r.Unproven) + "."
	case r.RejectsBefore == 0 && r.Searched:
		return "No change to the statement helps."
	case r.RejectsBefore == 0:
		return "No fix was tried."
	case r.Searched:
		text = "No change to the statement helps: " + text
	default:
		text = "No fix was tried: " + text
	}
	switch {
	case badData == 0 || badData > r.RejectsAfter:
		return text + "."
	case badData == 1 && r.RejectsAfter == 1:
		return text + "; that one is bad data."
	case badData == r.RejectsAfter:
		return text + "; those " + humanize.Comma(badData) + " are bad data."
	}
	return text + "; bad data explains " + humanize.Comma(badData) + "."
}

type jsonReport struct {
	Place         string       `json:"place"`
	Statement     string       `json:"statement"`
	Causes        []jsonCause  `json:"causes"`
	Changes       []jsonChange `json:"changes,omitempty"`
	Files         []jsonFile   `json:"files,omitempty"`
	RejectsBefore int64        `json:"rejects_before"`
	RejectsAfter  int64        `json:"rejects_after"`
	FixedSQL      *string      `json:"fixed_sql"`
	Proven        bool         `json:"proven"`
	Unproven      string       `json:"unproven,omitempty"`
}

type jsonCause struct {
	Code    string   `json:"code"`
	Cause   string   `json:"cause"`
	Column  string   `json:"column,omitempty"`
	Files   []string `json:"files,omitempty"`
	Rows    int64    `json:"rows"`
	Fix     string   `json:"fix,omitempty"`
	Hint    string   `json:"hint,omitempty"`
	BadData bool     `json:"bad_data,omitempty"`
}

type jsonChange struct {
	Column string `json:"column"`
	Before string `json:"before"`
	After  string `json:"after"`
}

type jsonFile struct {
	Name          string `json:"name"`
	Rows          int64  `json:"rows"`
	RejectsBefore int64  `json:"rejects_before"`
	RejectsAfter  int64  `json:"rejects_after"`
}

func (c *Console) forPrograms(r *doctor.Report) jsonReport {
	mask := c.Secrets.MaskMessage
	report := jsonReport{
		Place: mask(r.Place), Statement: mask(r.Statement), Causes: []jsonCause{},
		RejectsBefore: r.RejectsBefore, RejectsAfter: r.RejectsAfter, Proven: r.Proven, Unproven: mask(r.Unproven),
	}
	if r.FixedSQL != "" {
		report.FixedSQL = new(mask(r.FixedSQL))
	}
	for _, cause := range r.Causes {
		report.Causes = append(report.Causes, jsonCause{
			Code: cause.Code, Cause: mask(cause.Text), Column: cause.Column, Files: cause.Files, Rows: cause.Rows,
			Fix: mask(cause.Fix), Hint: mask(cause.Advice), BadData: cause.BadData,
		})
	}
	for _, change := range r.Changes {
		report.Changes = append(report.Changes, jsonChange{change.Column, mask(change.Before), mask(change.After)})
	}
	for _, file := range r.Files {
		report.Files = append(report.Files, jsonFile(file))
	}
	return report
}
