package run

import (
	"cmp"
	"context"
	"slices"

	"copyinto/executor/load/registry"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/executor/sqlite/sink"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
	"copyinto/planner/query"
	"copyinto/planner/snowflake"
)

var (
	errOtherSource   = &diag.Kind{Text: "stream {1} does not follow {2}, so its offset is no moment in that history"}
	errStreamAltered = &diag.Kind{Text: "CREATE OR ALTER cannot change the source or the mode of stream {1}"}
)

func createStream(ctx context.Context, s *session.Session, stmt *grammar.CreateStream) (*session.Result, error) {
	options, err := snowflakePlanner(s).CreateStream(stmt)
	if err != nil {
		return nil, err
	}
	return define(s, func() (string, error) {
		old := ddl.Replaced(s.Scope, catalog.Stream, stmt.Name)
		if old != nil && stmt.IfNotExists && !stmt.OrReplace {
			return ddl.Kept(old.Name.Last()), nil
		}
		stream, offsets, err := newStream(ctx, s, stmt, options)
		if err != nil {
			return "", err
		}
		if old != nil && stmt.OrAlter {
			return session.Executed, alterStream(s, *old, stream)
		}
		status, err := putObject(ctx, s, &stmt.Creation, stream)
		if err != nil {
			return "", err
		}
		return status, setOffsets(s, stream, offsets)
	})
}

// newStream describes a stream, and gives the version of each of its tables at which it starts.
func newStream(
	ctx context.Context, s *session.Session, stmt *grammar.CreateStream, options snowflake.Stream,
) (*catalog.Object, []catalog.Version, error) {
	if stmt.Temporary {
		return nil, nil, grammar.Syntax.New("STREAM").WithHint("a stream cannot be temporary")
	}
	if stmt.Clone != nil {
		original, err := ddl.FindObject(s.Scope, catalog.Stream, stmt.Clone)
		if err != nil {
			return nil, nil, err
		}
		offsets, err := offsetsOf(s, original, original.Feed)
		comment := cmp.Or(options.Comment, original.Comment)
		return &catalog.Object{Kind: catalog.Stream, Comment: comment, Feed: original.Feed}, offsets, err
	}
	feed := &catalog.Feed{Mode: options.Mode, On: catalog.Kind(stmt.On)}
	if err := findSource(s, feed, stmt.Source); err != nil {
		return nil, nil, query.At(err, stmt.Source)
	}
	offsets, err := follow(ctx, s, feed)
	err = query.At(err, stmt.Source)
	if err == nil && stmt.AtStream != nil {
		offsets, err = offsetsAt(s, stmt.AtStream, feed)
	}
	for i := 0; options.InitialRows && i < len(offsets); i++ {
		offsets[i].Row = 0
	}
	return &catalog.Object{Kind: catalog.Stream, Comment: options.Comment, Feed: feed}, offsets, err
}

// findSource fills in a feed's source.
func findSource(s *session.Session, feed *catalog.Feed, name *grammar.Name) error {
	switch feed.On {
	case catalog.TableKind, catalog.DynamicTable, catalog.EventTable:
		t, err := ddl.FindTable(s.Scope, name)
		if err != nil {
			return err
		}
		if feed.On != catalog.TableKind && feed.On != t.Kind() {
			return s.Scope.NotFound(feed.On, s.Scope.Parts(name)...)
		}
		feed.On, feed.Source, feed.SourceName = t.Kind(), t.ID, t.NameIn(s.Dialect())
		return checkDynamicSource(t, feed.Mode)
	case catalog.View, catalog.Stage, catalog.ExternalTable:
		o, err := ddl.FindObject(s.Scope, feed.On, name)
		if err != nil {
			return err
		}
		feed.Source, feed.SourceName = o.ID, o.NameIn(s.Dialect())
		if feed.On == catalog.Stage {
			return snowflakePlanner(s).CheckDirectory(o)
		}
		return nil
	}
	return diag.NotSupported.New("CREATE STREAM ... ON " + string(feed.On))
}

var errDynamicSource = &diag.Kind{Text: "a stream on the dynamic table {1} {2}"}

// checkDynamicSource applies the limits of Snowflake's "Create a stream on a dynamic table".
func checkDynamicSource(t *catalog.Table, mode catalog.StreamMode) error {
	switch {
	case t.Dynamic == nil:
		return nil
	case mode != catalog.Standard:
		return errDynamicSource.New(t.Name.Object, "cannot be "+string(mode))
	case t.Dynamic.Is("REFRESH_MODE", "FULL"):
		return errDynamicSource.New(t.Name.Object, "needs incremental refreshes, and its REFRESH_MODE is FULL")
	}
	return nil
}

// follow fills in a feed's bases, and returns their versions.
func follow(ctx context.Context, s *session.Session, feed *catalog.Feed) ([]catalog.Version, error) {
	if feed.FollowsFiles() {
		feed.Bases = []catalog.Base{{Tracking: feed.Source, Name: feed.SourceName}}
		latest, err := registry.Of(s.DB, feed.Source).Version(ctx)
		return []catalog.Version{{Row: latest, Change: latest}}, err
	}
	if feed.On != catalog.View {
		return followTables(ctx, s, feed, s.DB.Catalog.Tables[feed.Source])
	}
	tables, err := query.TablesBehind(s.Scope, Relations(ctx, s), s.DB.Catalog.Objects[feed.Source])
	if err != nil {
		return nil, err
	}
	return followTables(ctx, s, feed, tables...)
}

func followTables(
	ctx context.Context, s *session.Session, feed *catalog.Feed, tables ...*catalog.Table,
) ([]catalog.Version, error) {
	var versions []catalog.Version
	for _, t := range tables {
		tracked, err := track(ctx, s.DB, t)
		if err != nil {
			return nil, err
		}
		version, err := s.DB.LatestVersion(tracked)
		if err != nil {
			return nil, err
		}
		base := catalog.Base{Table: t.ID, Tracking: tracked.Tracking, Name: t.NameIn(s.Dialect())}
		feed.Bases, versions = append(feed.Bases, base), append(versions, version)
	}
	return versions, nil
}

// track starts a table's history, unless it has one.
func track(ctx context.Context, db *sqlite.DB, t *catalog.Table) (*catalog.Table, error) {
	switch {
	case t.Adopted:
		return nil, diag.NotSupported.New("a stream on " + t.Name.Object + ", which another program made,").
			WithHint("copy it with CREATE TABLE ... AS SELECT, and follow the copy")
	case t.Tracking != 0:
		return t, nil
	}
	t = t.Clone()
	t.Tracking = db.NewTracking(t)
	return t, sink.Restructure(ctx, db, t)
}

func offsetsAt(s *session.Session, written *grammar.String, feed *catalog.Feed) ([]catalog.Version, error) {
	other, err := streamNamed(s, written.Value)
	if err != nil {
		return nil, query.At(err, written)
	}
	if feed.NeedsOldRows() && !other.Feed.NeedsOldRows() {
		return nil, diag.NotSupported.New("a stream of all changes that starts at the offset of a stream of inserts").
			At(written.Span())
	}
	return offsetsOf(s, other, feed)
}

// offsetsOf returns a stream's offsets on the tables of a feed.
func offsetsOf(s *session.Session, stream *catalog.Object, feed *catalog.Feed) ([]catalog.Version, error) {
	if err := query.Staleness(s.DB.Catalog, stream); err != nil {
		return nil, err
	}
	var offsets []catalog.Version
	for _, base := range feed.Bases {
		isSame := func(own catalog.Base) bool { return own.Tracking == base.Tracking }
		if !slices.ContainsFunc(stream.Feed.Bases, isSame) {
			return nil, errOtherSource.New(stream.Name.Object, base.Name.String())
		}
		offset, err := s.DB.Offset(stream.ID, base)
		if err != nil {
			return nil, err
		}
		offsets = append(offsets, offset)
	}
	return offsets, nil
}

func setOffsets(s *session.Session, stream *catalog.Object, offsets []catalog.Version) error {
	for i, base := range stream.Feed.Bases {
		if err := s.DB.SetOffset(stream, base, offsets[i]); err != nil {
			return err
		}
	}
	return nil
}

// alterStream is CREATE OR ALTER of a stream that exists, which keeps its offsets.
func alterStream(s *session.Session, old catalog.Object, wanted *catalog.Object) error {
	if old.Feed.Source != wanted.Feed.Source || old.Feed.Mode != wanted.Feed.Mode {
		return errStreamAltered.New(old.Name.Object).WithHint("use CREATE OR REPLACE, which loses its changes")
	}
	old.Comment = wanted.Comment
	return s.DB.PutObject(&old)
}

// cloneStream stores a stream of a cloned schema, which starts empty. It follows its source's clone, if clones has one
// under the source's ID. A stale stream stays stale.
func cloneStream(
	ctx context.Context, s *session.Session, stream *catalog.Object, clones map[int64]int64, to catalog.Name,
) error {
	if query.Staleness(s.DB.Catalog, stream) != nil {
		return s.DB.PutObject(stream)
	}
	original := stream.Feed
	feed := &catalog.Feed{
		Mode: original.Mode, On: original.On, Source: original.Source, SourceName: original.SourceName,
	}
	if clone, found := clones[original.Source]; found {
		feed.Source, feed.SourceName = clone, rehome(original.SourceName, to)
	}
	offsets, err := follow(ctx, s, feed)
	if err != nil {
		return err
	}
	stream.Feed = feed
	if err := s.DB.PutObject(stream); err != nil {
		return err
	}
	return setOffsets(s, stream, offsets)
}
