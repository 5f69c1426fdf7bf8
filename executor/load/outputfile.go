package load

import (
	"bytes"
	"context"
	"io"

	"copyinto/executor/files"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

var errOtherHeader = &diag.Kind{Text: "cannot append redirected rows to '{1}': its header is not {2}"}

// outputFile is an error output that is a file. A batch's lines wait until it is about to commit.
type outputFile struct {
	*files.Appender
	files    *files.Files
	location plan.Location
	header   []byte
	// started is set once the file is known to have its header.
	started bool
}

// openOutputFile fails, before any row is read, if the file could not be appended to.
func openOutputFile(
	ctx context.Context, files *files.Files, location plan.Location, header []byte,
) (*outputFile, error) {
	f := &outputFile{files: files, location: location, header: header}
	if _, err := f.lead(ctx); err != nil {
		return nil, err
	}
	var err error
	if f.Appender, err = files.NewAppender(location); err != nil {
		return nil, err
	}
	return f, nil
}

// lead gives what must come before more rows. It refuses a file with another header,
// which holds other columns, or is no error output at all.
func (f *outputFile) lead(ctx context.Context) ([]byte, error) {
	file, err := f.files.CheckAppend(ctx, f.location)
	if err != nil {
		return nil, err
	}
	if file == nil || file.Size == 0 {
		return f.header, nil
	}
	r, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	top, last := make([]byte, min(int64(len(f.header)), file.Size)), []byte{0}
	if _, err := io.ReadFull(r, top); err != nil {
		return nil, err
	}
	names := bytes.TrimSuffix(f.header, []byte("\n"))
	if !bytes.EqualFold(bytes.TrimRight(top, "\r\n"), names) {
		return nil, errOtherHeader.New(file.URL, string(names)).WithHint("name a new file after ERRORS INTO")
	}
	if n, err := r.ReadAt(last, file.Size-1); n == 0 {
		return nil, err
	}
	if last[0] == '\n' {
		return nil, nil
	}
	return []byte("\n"), nil
}

// deliver appends the lines that wait.
func (f *outputFile) deliver(ctx context.Context) error {
	if f.started && f.Size() == 0 {
		return nil
	}
	lead, err := f.lead(ctx)
	if err != nil {
		return err
	}
	f.started = true
	return f.Flush(ctx, lead)
}
