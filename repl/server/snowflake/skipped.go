package snowflake

import (
	"context"
	"path"
	"slices"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/run"
	"copyinto/executor/session"
	planner "copyinto/planner/snowflake"
	"copyinto/planner/value"
)

// skippedPut answers a PUT of one file that is staged already, or gives nil. A driver that uploads to a URL shows
// UPLOADED whatever becomes of the file, but Python's shows any result that it gets in place of the URL.
func (e *execution) skippedPut(ctx context.Context, t *transfer) (*result, error) {
	if t.put == nil || !e.client.isPython() || e.request.IsInternal || strings.ContainsAny(t.put.From.Path, "*?[") {
		return nil, nil
	}
	source := baseOf(t.put.From.Path)
	name := source
	if pythonCompresses(t.put, source) {
		name += gzipExtension
	}
	var kept *files.File
	err := e.engine.Logging(t.source, session.Silence{}, func(out session.Receiver) (err error) {
		kept, err = run.Kept(ctx, e.engine.ShownTo(out), t.put, name)
		return err
	})
	if kept == nil {
		return nil, err
	}
	// Only the driver could tell the local file's size and compression.
	row := []value.Value{
		value.OfText(source), value.OfText(name), value.Null, value.OfInt(0), value.Null, value.Null,
		value.OfText("SKIPPED"), value.OfText(""),
	}
	return e.inMemory(fileKind, session.Table(planner.Columns(run.PutColumns), row))
}

var compressedExtensions = []string{".gz", ".tgz", ".bz2", ".br", ".zst", ".parquet", ".orc"}

// pythonCompresses goes by a file's name, where the driver also looks at its first bytes.
func pythonCompresses(put *planner.Put, name string) bool {
	if put.SourceCompression == "AUTO_DETECT" {
		return put.AutoCompress && !slices.Contains(compressedExtensions, path.Ext(name))
	}
	return put.AutoCompress && put.SourceCompression == "NONE"
}
