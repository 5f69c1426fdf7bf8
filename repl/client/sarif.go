package client

import (
	"slices"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/executor/script/check"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/repl/findings"
)

func (c *Client) writeSARIF(all []findings.Finding) error {
	for i := range all {
		all[i].Text = c.Console.Secrets.MaskMessage(all[i].Text)
	}
	return findings.WriteSARIF(c.Console.Stdout, c.process.Version, c.process.Dir, all)
}

func findingOfError(err *diag.Error, level findings.Level) findings.Finding {
	rule := findings.Mistake
	switch {
	case err.Kind.Gap:
		rule = findings.NotSupported
	case level == findings.Warning:
		rule = findings.Doubtful
	}
	lines := slices.Concat([]string{err.Error()}, err.Notes, []string{err.Hint})
	text := strings.TrimSpace(strings.Join(slices.Compact(lines), "\n"))
	site := session.Site{Source: err.Source, Span: err.Span}
	return findings.Finding{Rule: rule, Level: level, Text: text, Site: site}
}

func findingsOfCheck(failures []*diag.Error, report check.Report) (all []findings.Finding) {
	for _, failure := range failures {
		all = append(all, findingOfError(failure, findings.Error))
	}
	for _, found := range report.Findings {
		level := findings.Warning
		if found.IsError {
			level = findings.Error
		}
		one := findingOfError(found.Error, level)
		one.Site = found.InScript
		all = append(all, one)
	}
	return all
}

func findingsOf(r *rehearsal) (all []findings.Finding) {
	for _, failure := range r.failures {
		all = append(all, findingOfError(failure, findings.Error))
	}
	for _, load := range r.loads {
		for _, cause := range load.Causes {
			level := findings.Warning
			if cause.Fix != "" || load.Fails || load.Broken {
				level = findings.Error
			}
			rule, text := findings.OfLoad(cause.Code), describeCause(load.Report, cause)
			all = append(all, findings.Finding{Rule: rule, Level: level, Text: text, Site: load.inScript})
		}
	}
	return all
}

func describeCause(r *doctor.Report, cause doctor.Cause) string {
	text := cause.Text
	if cause.Rows > 0 {
		text += " (" + cause.Count() + ")"
	}
	if len(cause.Samples) > 0 {
		text += "\nfirst at " + cause.Samples[0].Place()
	}
	switch {
	case cause.Fix != "" && r.Proven:
		text += "\nproven fix: " + cause.Fix
	case cause.Fix != "":
		text += "\nfix, not proven: " + cause.Fix
	case cause.Advice != "":
		text += "\n" + cause.Advice
	}
	return text
}
