package snowflake

import (
	"strings"

	"copyinto/grammar"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
)

// Put uploads the local files that From matches.
type Put struct {
	From         plan.URL
	To           Place
	AutoCompress bool
	Overwrite    bool
	// SourceCompression is AUTO_DETECT, NONE or a codec's name.
	SourceCompression string
}

// Selection is the staged files that LIST, REMOVE or GET acts on.
type Selection struct {
	Place
	Pattern string
}

const oneAtATime = "files are copied one at a time"

var putOptions = option.Table[Put]{Owner: "PUT", Errors: copyErrors, Entries: []option.Entry[Put]{
	flag("AUTO_COMPRESS", "TRUE", "Gzips a file that is not compressed, and adds `.gz` to its name",
		func(p *Put, on bool) { p.AutoCompress = on }),
	{
		Name:    "SOURCE_COMPRESSION",
		Takes:   option.Choice(append([]string{"AUTO_DETECT"}, codecs...)...),
		Default: "AUTO_DETECT",
		Doc:     "How the local files are compressed",
		Apply:   func(p *Put, v option.Value) { p.SourceCompression = v.Text },
	},
	flag("OVERWRITE", "FALSE", "Replaces a staged file of the same name instead of skipping it",
		func(p *Put, on bool) { p.Overwrite = on }),
	{Name: "PARALLEL", Takes: option.IntBetween(1, 99), NoEffect: oneAtATime},
}}

var (
	selectionPattern = patternOption(func(s *Selection) *string { return &s.Pattern })
	selectionOptions = option.Table[Selection]{
		Owner:   "this command",
		Errors:  copyErrors,
		Entries: []option.Entry[Selection]{selectionPattern},
	}
	getOptions = option.Table[Selection]{Owner: "GET", Errors: copyErrors, Entries: []option.Entry[Selection]{
		selectionPattern, {Name: "PARALLEL", Takes: option.IntBetween(1, 99), NoEffect: oneAtATime},
	}}
)

// Put plans an upload.
func (pl Planner) Put(stmt *grammar.Put) (*Put, error) {
	p := &planning{Planner: pl}
	return p.put(stmt), p.err()
}

func (p *planning) put(stmt *grammar.Put) *Put {
	put := &Put{From: p.localPath(stmt.From), To: p.internalStage(stmt.To)}
	if put.To.Path != "" && !strings.HasSuffix(put.To.Path, "/") {
		put.To.Path += "/"
	}
	apply(p, &putOptions, put, p.settings(stmt.Options))
	return put
}

// Get plans a download, and returns its local folder too.
func (pl Planner) Get(stmt *grammar.Get) (*Selection, plan.URL, error) {
	p := &planning{Planner: pl}
	return p.get(stmt), p.localPath(stmt.To), p.err()
}

func (p *planning) get(stmt *grammar.Get) *Selection {
	selection := &Selection{Place: p.internalStage(stmt.From)}
	apply(p, &getOptions, selection, p.settings(stmt.Options))
	return selection
}

// Select plans LIST or REMOVE.
func (pl Planner) Select(location *grammar.Location, options []*grammar.Option) (*Selection, error) {
	p := &planning{Planner: pl}
	return p.selection(location, options), p.err()
}

func (p *planning) selection(location *grammar.Location, options []*grammar.Option) *Selection {
	selection := &Selection{Place: p.place(location)}
	apply(p, &selectionOptions, selection, p.settings(options))
	return selection
}

func (p *planning) internalStage(l *grammar.Location) Place {
	place := p.place(l)
	if !place.URL.IsZero() {
		p.fail(errExternalStage.New(place.Written).At(l.Span()).
			WithHint("use a stage with no URL, or copy the files to the location itself"))
	}
	return place
}

func (p *planning) localPath(l *grammar.Location) plan.URL {
	u := plan.ParseURL(l.Text)
	if l.Kind != grammar.URLLocation || u.IsZero() || u.LooksLikeURL() && u.WrittenScheme() != "file" {
		p.fail(errBadURL.New(u.String()).At(l.Span()).
			WithHint("write file:// in lower case, then the local path"))
	}
	return u
}
