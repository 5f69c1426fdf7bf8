package load

import (
	"slices"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load/wording"
	"copyinto/planner/plan"
)

// record gives the load an entry in the ledger, if it has none yet.
func (j *job) record() (err error) {
	if j.recording != nil {
		return nil
	}
	s, p := j.session, j.plan
	entry := ledger.Load{QueryID: s.QueryID, Session: s.ID, Pipe: p.Stage.Pipe, Started: s.Scope.Now}
	switch {
	case p.Stage.PipeID != 0:
		entry.Session, entry.Details = "", plan.PipeDetails(p.Stage.PipeID) // a pipe loads outside any session
	case p.Stage.Transform:
		entry.Details = plan.TransformDetails
	}
	if j.recording, err = s.Ledger.Begin(p, entry); err != nil {
		return err
	}
	j.result.ID, j.errorFiles = j.recording.Load.ID, new(errorFileWriter)
	// Outgrowing the list of very many files would set the load's peak memory.
	j.recording.Load.Files = slices.Grow(j.recording.Load.Files, len(j.files))
	s.Tally.Loads = append(s.Tally.Loads, j.result.ID)
	return nil
}

// recordFiles brings the ledger's files up to date with the result's.
func (j *job) recordFiles() {
	for i := j.recorded; i < len(j.result.Files); i++ {
		o := &j.result.Files[i]
		entry := j.entryOf(o.File)
		entry.Status, entry.Parsed, entry.Loaded, entry.Rejected = o.Status, o.Parsed, o.Loaded, o.Rejected
		entry.ErrorLimit, entry.Header, entry.Charset = j.plan.Policy.ErrorLimit(o.Parsed), o.Header, o.charset
		if o.First != nil {
			entry.FirstError = o.First.Error
		}
		j.recording.File(i, entry)
		j.recorded = i
	}
}

func (j *job) entryOf(file *files.File) ledger.File {
	if file == nil {
		return ledger.File{Name: "(query)"}
	}
	return ledger.File{
		Name:     wording.FileName(j.plan, file),
		URL:      file.URL,
		Location: strings.TrimSuffix(file.URL, file.Path),
		Size:     file.Size,
	}
}

// closeRecord records all that the load has read, and the files that it named and did not read. Then it writes the
// error files.
func (j *job) closeRecord() error {
	if j.recording == nil || j.unkept != nil {
		return j.unkept
	}
	j.recordFiles()
	if r := j.result; len(j.plan.Input.Files) > 0 && r.Selection != nil {
		for _, skip := range r.Selection.Skipped {
			entry := j.entryOf(skip.File)
			entry.Status = ledger.Skipped
			j.recording.File(len(j.recording.Load.Files), entry)
		}
		for _, file := range r.Listing.Missing {
			entry := j.entryOf(file)
			entry.Status, entry.ErrorLimit = ledger.Failed, 1
			entry.FirstError.Message = wording.SnowflakeAbsentRow.New(file.URL).Error()
			j.recording.File(len(j.recording.Load.Files), entry)
		}
	}
	return j.errorFiles.Write(j.ctx, j.session, j.plan, j.recording)
}
