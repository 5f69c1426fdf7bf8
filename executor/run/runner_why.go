package run

import (
	"context"
	"slices"
	"strconv"

	"copyinto/executor/doctor"
	"copyinto/executor/files"
	"copyinto/executor/history/ledger"
	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

var (
	errNoOrigin     = &diag.Kind{Text: "the history has no statement for load {1}"}
	errFileGone     = &diag.Kind{Text: "{2}, which load {1} read, is no longer there"}
	errFilesChanged = &diag.Kind{Text: "a file has changed since load {1} read it"}
)

const useDoctor = "copyinto doctor SCRIPT examines the files as they are now"

// HasLoaded reports whether the session has run a statement for Why to diagnose.
func (r *Runner) HasLoaded() bool { return r.last != nil }

// WhyOf diagnoses a load of the history, which may be an earlier run's, and changes nothing.
func (r *Runner) WhyOf(ctx context.Context, entry *ledger.Load, out session.Receiver) (*doctor.Report, error) {
	origin, err := r.s.Ledger.Origin(entry)
	if err != nil {
		return nil, err
	}
	noOrigin := errNoOrigin.New(strconv.FormatInt(entry.ID, 10)).WithHint(useDoctor)
	if origin == nil {
		return nil, noOrigin
	}
	s := r.s.ShownTo(out)
	stmt, err := returnTo(s, origin)
	if err != nil {
		return nil, err
	}
	past := &Runner{s: s}
	switch tables := externalTablesIn(s.Scope, stmt); {
	case past.readsFiles(stmt):
		past.last = &lastLoad{site: session.Site{Source: s.Scope.Source, Span: stmt.Span()}, dialect: s.Dialect()}
	case len(tables) > 0:
		err = past.noteRead(tables[0], stmt)
	case !past.noteRefresh(stmt):
		err = noOrigin
	}
	if err != nil {
		return nil, err
	}
	read, err := past.filesOf(ctx, entry, origin.Stamp)
	if err != nil {
		return nil, err
	}
	if entry.Error == "" { // one that failed may have had more files to read
		ctx = files.WithStandIns(ctx, read)
	}
	return past.Why(ctx, out)
}

// returnTo gives a fork of the session the scope that a load ran in, and parses its statement.
func returnTo(s *session.Session, origin *ledger.Origin) (grammar.Statement, error) {
	var d dialect.Dialect
	if err := d.UnmarshalText([]byte(origin.Dialect)); err != nil {
		return nil, err
	}
	sc := s.Scope
	sc.SetDialect(d)
	sc.Database, sc.Schema, sc.Source = origin.Database, origin.Schema, &origin.Statement
	sc.Settings.DateOrder, sc.Settings.BinaryFormat = origin.DateOrder, origin.BinaryFormat
	sc.Settings.DateFormat, sc.Settings.TimeFormat = origin.DateFormat, origin.TimeFormat
	sc.Settings.TimestampFormat = origin.TimestampFormat
	list, err := grammar.Parse(d, sc.Source)
	if err != nil {
		return nil, err
	}
	return list[0], nil
}

// filesOf finds the files that the last load read when it made an entry, and checks that they are as they were.
func (r *Runner) filesOf(ctx context.Context, entry *ledger.Load, stamp string) ([]*files.File, error) {
	listing, err := r.doctorIn(r.s).List(ctx, r.last.site.Text())
	if err != nil {
		return nil, err
	}
	listed := map[string]*files.File{}
	for _, file := range listing.Files {
		listed[file.URL] = file
	}
	id := strconv.FormatInt(entry.ID, 10)
	var read []*files.File
	for _, file := range slices.DeleteFunc(slices.Clone(entry.Files), ledger.File.WasPassedOver) {
		if listed[file.URL] == nil {
			return nil, errFileGone.New(id, file.Name).WithHint(listing.Hint)
		}
		read = append(read, listed[file.URL])
	}
	if load.StampOf(read) != stamp {
		return nil, errFilesChanged.New(id).WithHint(useDoctor)
	}
	return read, nil
}
