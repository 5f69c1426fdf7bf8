package load

import (
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"copyinto/executor/files"
	"copyinto/executor/history/ledger"
	"copyinto/planner/precheck"
)

// origin describes the running statement, or is nil where no statement has the load read files.
func (j *job) origin() *ledger.Origin {
	s, site := j.session, j.session.Running()
	if site.Source == nil || len(j.plan.Input.Locations) == 0 {
		return nil
	}
	text := s.Secrets.MaskHistory(s.Dialect(), site.Source.Masked()[site.Span.Start:site.Span.End])
	statement := precheck.Excerpt(site.Source, site.Span.Start, text)
	statement.Splices = nil
	settings := s.Scope.Settings
	var reached []*files.File
	for _, outcome := range j.result.Files {
		reached = append(reached, outcome.File)
	}
	return &ledger.Origin{
		Statement: *statement, Dialect: s.Dialect().String(), Database: s.Scope.Database, Schema: s.Scope.Schema,
		DateOrder: settings.DateOrder, DateFormat: settings.DateFormat, TimeFormat: settings.TimeFormat,
		TimestampFormat: settings.TimestampFormat, BinaryFormat: settings.BinaryFormat, Stamp: StampOf(reached),
	}
}

// StampOf sums up the names, sizes and times of files, whatever their order.
func StampOf(list []*files.File) string {
	var sum uint64
	for _, file := range list {
		sum += xxh3.HashString(fmt.Sprint(file.URL, " ", file.Size, " ", file.Modified.UnixNano()))
	}
	return strconv.FormatUint(sum, 16)
}
