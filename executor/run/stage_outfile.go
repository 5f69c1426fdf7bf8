package run

import (
	"context"
	"io"
	"sync/atomic"

	"copyinto/executor/files"
	"copyinto/executor/files/codec"
	"copyinto/executor/session"
	"copyinto/planner/plan"
)

// outFile compresses into a file that appears only at commit.
type outFile struct {
	ctx        context.Context
	file       *files.Writer
	compressor io.WriteCloser
	// taken counts the bytes before compression, and stored those after it, which a compressor
	// may write from its own goroutine.
	taken  int64
	stored atomic.Int64
}

func createFile(
	ctx context.Context, s *session.Session, target plan.Location, compression string, overwrite bool,
) (*outFile, error) {
	create := s.Files.CreateNew
	if overwrite {
		create = s.Files.Create
	}
	file, err := create(ctx, target)
	if err != nil {
		return nil, err
	}
	out := &outFile{ctx: ctx, file: file}
	if out.compressor, err = codec.Compress(counter{file, &out.stored}, compression); err != nil {
		out.discard()
		return nil, err
	}
	return out, nil
}

func (f *outFile) Write(data []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	f.taken += int64(len(data))
	return f.compressor.Write(data)
}

func (f *outFile) commit() (*files.File, error) {
	if err := f.compressor.Close(); err != nil {
		return nil, err
	}
	return f.file.Commit(f.ctx)
}

// discard drops a file that was not committed.
func (f *outFile) discard() { _ = f.file.Close() }

type counter struct {
	out   io.Writer
	total *atomic.Int64
}

func (c counter) Write(data []byte) (int, error) {
	c.total.Add(int64(len(data)))
	return c.out.Write(data)
}
