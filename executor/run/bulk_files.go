package run

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/files/codec"
	"copyinto/executor/load/wording"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/tsql"
)

// bulkFiles answers the planner's questions about the files of one statement.
type bulkFiles struct {
	ctx     context.Context
	session *session.Session
}

// publicLocation is a location as a script would spell it, without secrets.
func publicLocation(location plan.Location) string {
	if location.Path == "" {
		return location.URL.String()
	}
	return strings.TrimRight(location.URL.String(), `/\`) + "/" + location.PublicPath()
}

func (f *bulkFiles) Require(p *plan.Load, location plan.Location) error {
	listing, err := f.session.Files.List(f.ctx, plan.Input{Locations: []plan.Location{location}})
	if err != nil || len(listing.Files) > 0 {
		return err
	}
	hint := listing.Hint
	if location.Match == plan.MatchExact && strings.Contains(publicLocation(location), "*") {
		hint = "SQL Server takes no wildcards: load one file at a time, or use --dialect fabric"
	}
	return wording.Missing(p, &files.File{URL: publicLocation(location)}).WithHint(hint)
}

// list finds the files of a plan that cannot do without one.
func (f *bulkFiles) list(p *plan.Load) ([]*files.File, error) {
	listing, err := f.session.Files.List(f.ctx, p.Input)
	if err != nil {
		return nil, err
	}
	if len(listing.Files) == 0 {
		return nil, tsql.NoFiles.New(publicLocation(p.Input.Locations[0])).
			WithHint(cmp.Or(listing.Hint, "no file matches the path"))
	}
	return listing.Files, nil
}

const longestMark = 4

func (f *bulkFiles) Head(p *plan.Load) ([]byte, error) {
	found, err := f.list(p)
	if err != nil {
		return nil, err
	}
	return f.read(found[0], longestMark)
}

// read gives a file's first bytes, as they are stored.
func (f *bulkFiles) read(file *files.File, size int64) ([]byte, error) {
	r, err := file.Open(f.ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.NewSectionReader(r, 0, min(size, file.Size)))
}

func (f *bulkFiles) FormatFile(location plan.Location) (string, error) {
	content, err := f.session.Files.ReadFile(f.ctx, location)
	if files.NotFound.Is(err) {
		return "", wording.NoFormatFile.New(publicLocation(location)).WithHint(diag.From(err).Hint)
	} else if err != nil {
		return "", err
	}
	text, err := codec.Open(bytes.NewReader(content), publicLocation(location), plan.Codec{})
	if err != nil {
		return "", err
	}
	defer text.Close()
	decoded, err := io.ReadAll(text)
	return string(decoded), err
}
