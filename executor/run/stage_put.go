package run

import (
	"bufio"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"io"

	"copyinto/executor/files"
	"copyinto/executor/files/codec"
	"copyinto/executor/format"
	"copyinto/executor/load"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/snowflake"
	"copyinto/planner/value"
)

var errNoLocalFile = &diag.Kind{
	Text:      "no local file matches '{1}'",
	Snowflake: diag.Snowflake{Code: 253006, State: "n/a", Text: "File doesn't exist: ['{1}']"},
}

// PutColumns are those of PUT's result, for snowflake.Columns.
const PutColumns = "source target source_size:number target_size:number source_compression target_compression " +
	"status message"

type uploader struct {
	*snowflake.Put
	session *session.Session
	written []*files.File
}

func put(ctx context.Context, s *session.Session, stmt *grammar.Put) (*session.Result, error) {
	p, err := snowflakePlanner(s).Put(stmt)
	if err != nil {
		return nil, err
	}
	if courier := session.CourierOf(ctx); courier != nil {
		courier.Upload(p)
		return s.Status(session.Executed), s.Files.CheckWrite(p.To.Location)
	}
	listing, err := s.Files.List(ctx, plan.Input{Locations: []plan.Location{{URL: p.From, Match: plan.MatchGlob}}})
	if err != nil {
		return nil, err
	}
	if len(listing.Files) == 0 {
		return nil, errNoLocalFile.New(p.From.Path).At(stmt.From.Span()).
			WithHint(listing.Hint)
	}
	if err := checkFlattened(listing.Files); err != nil {
		return nil, err
	}
	u := &uploader{Put: p, session: s}
	result, err := eachFile(ctx, listing.Files, PutColumns, func(file *files.File) ([]value.Value, error) {
		return u.upload(ctx, file)
	})
	if result != nil {
		result.Reply = session.UploadReply
	}
	return result, cmp.Or(err, restage(ctx, s, p.To, u.written))
}

func (u *uploader) upload(ctx context.Context, file *files.File) ([]value.Value, error) {
	source, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	content := bufio.NewReader(source)
	from := u.SourceCompression
	if from == "AUTO_DETECT" {
		head, _ := content.Peek(codec.HeadSize) // a short file has a short head, and a failed read fails again below
		from = compressionOf(head, file.Base())
	}
	to, added := from, codec.None
	if u.AutoCompress && from == codec.None {
		to, added = codec.Gzip, codec.Gzip
	}
	name := file.Base() + codec.Extension(added)
	written, _, err := u.store(ctx, name, content, added)
	if err != nil {
		return nil, err
	}
	status, size := "SKIPPED", int64(0)
	if written != nil {
		status, size = "UPLOADED", written.Size
	}
	return []value.Value{
		value.OfText(file.Base()), value.OfText(name), value.OfInt(file.Size), value.OfInt(size),
		value.OfText(from), value.OfText(to), value.OfText(status), value.OfText(""),
	}, nil
}

// store writes a file into the stage, unless one of that name is there and must stay. It gives one or the other.
func (u *uploader) store(
	ctx context.Context, name string, content io.Reader, compression string,
) (written, kept *files.File, err error) {
	kept, err = Kept(ctx, u.session, u.Put, name)
	if kept != nil || err != nil {
		return nil, kept, err
	}
	written, err = writeFile(ctx, u.session, stagedAt(u.Put, name), content, compression, u.Overwrite)
	if err == nil {
		u.written = append(u.written, written)
	}
	return written, nil, err
}

func stagedAt(put *snowflake.Put, name string) plan.Location {
	target := put.To.Location
	target.Path += name
	return target
}

// Kept finds the staged file for whose sake a PUT skips a name, and tells the user. It is nil where there is none.
func Kept(ctx context.Context, s *session.Session, put *snowflake.Put, name string) (*files.File, error) {
	staged, err := s.Files.Find(ctx, stagedAt(put, name))
	switch {
	case files.NotFound.Is(err), err == nil && put.Overwrite:
		return nil, nil
	case err == nil:
		s.Out.Note(name + " is already staged, and stays as it was; OVERWRITE = TRUE would replace it")
	}
	return staged, err
}

// Receive takes one file of a PUT that a session.Courier was told of. The driver has compressed it already.
// isLost is set where the file was skipped, and the one that stays is different.
func Receive(
	ctx context.Context, s *session.Session, put *snowflake.Put, name string, content io.Reader,
) (isLost bool, err error) {
	defer s.DB.StopWaitingOn(ctx)()
	u := &uploader{Put: put, session: s}
	_, kept, err := u.store(ctx, name, content, codec.None)
	if kept == nil {
		return false, cmp.Or(err, restage(ctx, s, put.To, u.written))
	}
	sent := md5.New()
	if _, err := io.Copy(sent, content); err != nil {
		return false, err
	}
	staged, err := kept.MD5(ctx)
	return staged != hex.EncodeToString(sent.Sum(nil)), err
}

// compressionOf counts Parquet as compressed, as PUT does.
func compressionOf(head []byte, name string) string {
	if format, isBinary := format.OfSignature(head); isBinary && format.Seeks {
		return string(format.Type)
	}
	return codec.OfFile(name, head)
}

// restage tells the load metadata of files that a statement wrote.
func restage(ctx context.Context, s *session.Session, to snowflake.Place, written []*files.File) error {
	if !to.EncryptsAfresh() {
		return nil
	}
	return load.Restage(ctx, s.DB, to.Location, written)
}
