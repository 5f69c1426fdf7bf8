package load

import (
	"copyinto/executor/session"
)

// noteEmpty tells the session of the files that had rows and gave the load none.
func (j *job) noteEmpty() {
	s, statement := j.session, session.Loading(j.ctx)
	if j.plan.DryRun || j.plan.Target == nil && statement == nil {
		return
	}
	empty := session.EmptyLoad{Site: statement}
	if j.plan.Target != nil {
		empty.Table = j.plan.Target.ID
		j.forgetEmpty()
	}
	for i := range j.result.Files {
		o := &j.result.Files[i]
		if reason := o.whyEmpty(); reason != "" {
			file := session.EmptyFile{URL: o.File.URL, Name: j.entryOf(o.File).Name, Reason: reason}
			empty.Files = append(empty.Files, file)
		}
	}
	if len(empty.Files) > 0 {
		s.Tally.Empty = append(s.Tally.Empty, empty)
	}
}

// forgetEmpty takes back what earlier loads of the table said of the files that have given it rows this time.
// It leaves the old lists as they are, for an Attempt to go back to.
func (j *job) forgetEmpty() {
	tally := &j.session.Tally
	if len(tally.Empty) == 0 {
		return
	}
	loaded := map[string]bool{}
	for _, o := range j.result.Files {
		if o.Loaded > 0 && o.File != nil {
			loaded[o.File.URL] = true
		}
	}
	var left, forgotten []session.EmptyLoad
	for _, load := range tally.Empty {
		kept, gone := load, load
		kept.Files, gone.Files = nil, nil
		for _, file := range load.Files {
			if load.Table == j.plan.Target.ID && loaded[file.URL] {
				gone.Files = append(gone.Files, file)
			} else {
				kept.Files = append(kept.Files, file)
			}
		}
		if kept.Files != nil {
			left = append(left, kept)
		}
		if gone.Files != nil {
			forgotten = append(forgotten, gone)
		}
	}
	tally.Empty = left
	if j.session.DB.Uncommitted() {
		j.session.DB.OnRollback(func() { tally.Empty = append(tally.Empty, forgotten...) })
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
