package run

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"copyinto/executor/files"
	"copyinto/executor/files/codec"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
)

var (
	errNothingToGet  = &diag.Kind{Text: "there are no files to get under {1}"}
	warnRemovedEarly = &diag.Kind{
		Text: "REMOVE of {1} that the open transaction loaded: Snowflake deletes at once, " +
			"so a ROLLBACK there loses the rows",
	}
	errSameName = &diag.Kind{Text: "'{1}' and '{2}' would both become {3}, since folders are not kept"}
)

func checkFlattened(staged []*files.File) error {
	byName := make(map[string]*files.File, len(staged))
	for _, file := range staged {
		if other := byName[file.Base()]; other != nil {
			return errSameName.New(other.URL, file.URL, file.Base()).WithHint("copy one folder at a time")
		}
		byName[file.Base()] = file
	}
	return nil
}

func writeFile(
	ctx context.Context, s *session.Session, target plan.Location, content io.Reader,
	compression string, overwrite bool,
) (*files.File, error) {
	out, err := createFile(ctx, s, target, compression, overwrite)
	if err != nil {
		return nil, err
	}
	defer out.discard()
	if _, err := io.Copy(out, content); err != nil {
		return nil, err
	}
	return out.commit()
}

func get(ctx context.Context, s *session.Session, stmt *grammar.Get) (*session.Result, error) {
	selection, folder, err := snowflakePlanner(s).Get(stmt)
	if err != nil {
		return nil, err
	}
	found, err := selected(ctx, s, selection)
	if err != nil {
		return nil, err
	}
	if courier := session.CourierOf(ctx); courier != nil {
		courier.Download(found, folder.Path)
		return s.Status(session.Executed), checkFlattened(found)
	}
	if len(found) == 0 {
		return nil, errNothingToGet.New(selection.Written).At(stmt.From.Span())
	}
	target := func(file *files.File) plan.Location { return plan.Location{URL: folder, Path: file.Base()} }
	err = checkFlattened(found)
	for _, file := range found {
		err = cmp.Or(err, checkReplace(ctx, s, target(file)))
	}
	if err != nil {
		return nil, err
	}
	return eachFile(ctx, found, "file size:number status message", func(file *files.File) ([]value.Value, error) {
		content, err := file.Open(ctx)
		if err != nil {
			return nil, err
		}
		_, err = writeFile(ctx, s, target(file), content, codec.None, true)
		row := []value.Value{
			value.OfText(file.Base()), value.OfInt(file.Size), value.OfText("DOWNLOADED"), value.OfText(""),
		}
		return row, errors.Join(err, content.Close())
	})
}

// checkReplace refuses a location that holds a file which the run may not destroy.
func checkReplace(ctx context.Context, s *session.Session, target plan.Location) error {
	old, err := s.Files.Find(ctx, target)
	switch {
	case err == nil:
		return s.Files.CheckRemove(old)
	case files.NotFound.Is(err):
		return nil
	}
	return err
}

func listFiles(ctx context.Context, s *session.Session, stmt *grammar.List) (*session.Result, error) {
	selection, err := snowflakePlanner(s).Select(stmt.Location, stmt.Options)
	if err != nil {
		return nil, err
	}
	found, err := selected(ctx, s, selection)
	if err != nil {
		return nil, err
	}
	return eachFile(ctx, found, "name size:number md5 last_modified", func(file *files.File) ([]value.Value, error) {
		sum, err := file.MD5(ctx)
		modified := file.Modified.UTC().Format("Mon, 2 Jan 2006 15:04:05 GMT")
		return []value.Value{listedName(selection.Names, file), value.OfInt(file.Size), value.OfText(sum),
			value.OfText(modified)}, err
	})
}

func remove(ctx context.Context, s *session.Session, stmt *grammar.Remove) (*session.Result, error) {
	selection, err := snowflakePlanner(s).Select(stmt.Location, stmt.Options)
	if err != nil {
		return nil, err
	}
	found, err := selected(ctx, s, selection)
	for _, file := range found {
		err = cmp.Or(err, s.Files.CheckRemove(file))
	}
	if err != nil {
		return nil, err
	}
	waiting := removeAtCommit(ctx, s, found)
	return eachFile(ctx, found, "name result", func(file *files.File) ([]value.Value, error) {
		name := listedName(selection.Names, file)
		if waiting && s.Files.IsUncommitted(file) {
			return []value.Value{name, value.OfText("to be removed at COMMIT")}, nil
		}
		return []value.Value{name, value.OfText("removed")}, s.Files.Remove(ctx, file)
	})
}

// removeAtCommit takes on the files that the open transaction has loaded, unless the run is exact.
// It reports whether it did.
func removeAtCommit(ctx context.Context, s *session.Session, found []*files.File) bool {
	isSafe := func(file *files.File) bool { return !s.Files.IsUncommitted(file) }
	loaded := slices.DeleteFunc(slices.Clone(found), isSafe)
	if len(loaded) == 0 {
		return false
	}
	warning := warnRemovedEarly.New(session.Count(int64(len(loaded)), "file"))
	s.Out.Warn(warning.WithHint("put the REMOVE after the COMMIT"), true)
	if s.Scope.Settings.Exact {
		return false
	}
	purgeAtCommit(ctx, s, "REMOVE", loaded)
	return true
}

func selected(ctx context.Context, s *session.Session, selection *snowflake.Selection) ([]*files.File, error) {
	listing, err := s.Files.List(ctx, plan.Input{
		Locations: []plan.Location{selection.Location}, Pattern: selection.Pattern,
	})
	if err != nil {
		return nil, err
	}
	if len(listing.Files) == 0 && listing.Candidates > 0 {
		s.Out.Note(noMatch(selection.Pattern, listing, selection.Written))
	}
	return listing.Files, nil
}

// noteDone tells of the files that a command had dealt with before it failed, since nothing undoes that.
func noteDone(err error, files int) error {
	if files == 0 {
		return err
	}
	failure := diag.From(err)
	failure.Notes = append(failure.Notes, "it had already dealt with "+session.Count(int64(files), "file"))
	return failure
}

// eachFile builds a result with a row for each file.
func eachFile(
	ctx context.Context, found []*files.File, columns string, visit func(*files.File) ([]value.Value, error),
) (*session.Result, error) {
	data := make([][]value.Value, len(found))
	for i, file := range found {
		err := ctx.Err()
		if err == nil {
			data[i], err = visit(file)
		}
		if err != nil {
			return nil, noteDone(err, i)
		}
	}
	return session.Table(snowflake.Columns(columns), data...), nil
}
