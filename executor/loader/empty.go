package loader

import (
	"copyinto/executor/session"
)

// noteEmpty tells the session of the files that had rows and gave the load none.
func (j *job) noteEmpty() {
	s := j.session
	if j.plan.DryRun || j.plan.Target == nil && s.Loading == nil {
		return
	}
	empty := session.EmptyLoad{Site: s.Loading}
	for i := range j.result.Files {
		o := &j.result.Files[i]
		reason := o.whyEmpty()
		if reason == "" {
			continue
		}
		if empty.Files == 0 {
			empty.File, empty.Reason = j.entryOf(o.File).Name, reason
		}
		empty.Files++
	}
	if empty.Files > 0 {
		s.Tally.Empty = append(s.Tally.Empty, empty)
	}
}

// whyEmpty is "" for a file that gave rows or had none, and for one whose rows a key ignored as being there already.
func (o *Outcome) whyEmpty() string {
	switch {
	case o.Loaded > 0 || o.File == nil:
		return ""
	case o.Rejected > 0 && o.Rejected == o.Parsed-o.Blank:
		return "every row was rejected"
	case o.Rejected > 0:
		return "the file was left out for " + session.Count(o.Rejected, "bad row")
	case o.IsSwallowed():
		return "its rows were skipped as part of the header, since the row terminator does not end its lines"
	}
	return ""
}
