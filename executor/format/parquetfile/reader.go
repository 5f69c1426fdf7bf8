package parquetfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/format"

	"copyinto/executor/files"
	"copyinto/executor/format/record"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// settings is what a load says about reading Parquet.
type settings struct {
	plan.ParquetFormat
	selection             *record.Selection
	dialect               dialect.Dialect
	values                value.Settings
	rules                 convert.Rules
	exact, replaceInvalid bool
	// misreadsTimes is set when the server ignores logical types.
	misreadsTimes bool
}

// showsAll reports whether null members are shown, and maps are objects.
func (s *settings) showsAll() bool { return s.Vectorized || s.Natural }

func (s *settings) misreads(n *node) bool { return s.misreadsTimes && n.needsLogicalType }

// Compile prepares to read a load's Parquet files.
func Compile(p *plan.Load) (record.Format, error) {
	selection, err := record.Select(p)
	options := p.Format.Parquet
	return &settings{
		ParquetFormat: options, selection: selection, dialect: p.Settings.Dialect, values: p.Settings, rules: p.Rules,
		exact: p.Settings.Exact, replaceInvalid: p.Format.ReplaceInvalid,
		misreadsTimes: p.Hazards.Has(fault.TimestampUnit) && !options.UseLogicalType && !options.Natural,
	}, err
}

// reader decodes the pages of one row group at a time, for the columns that are needed.
type reader struct {
	*file
	settings settings
	// bindings has one for each selector.
	bindings  []*binding
	columns   []*node
	blockSize int

	// groups are the row groups not yet started. The current one has left rows, dealt blockRows at a time.
	groups []format.RowGroup
	feeds  []*feed
	// nextFeeds, when set, have begun on the first of groups.
	nextFeeds       []*feed
	turns           chan struct{}
	left, blockRows int64
	dealt           atomic.Int64
}

func (s *settings) Open(ctx context.Context, stored *files.File, blockSize int) (record.Reader, error) {
	f, err := open(ctx, stored)
	if err != nil {
		return nil, err
	}
	r := &reader{file: f, settings: *s, blockSize: blockSize, groups: f.metadata.RowGroups}
	r.turns = make(chan struct{}, mostAtOnce)
	if err := r.bind(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *reader) bind() error {
	top, selection := r.root.children, r.settings.selection
	for i, member := range selection.Match(nil, len(top), func(i int) string { return top[i].name }) {
		selector, n := selection.Selectors[i], r.root
		if selector.Keyed && member < 0 {
			r.bindings = append(r.bindings, &binding{Selector: selector})
			continue
		} else if selector.Keyed {
			n = top[member]
		}
		b, err := r.settings.bind(selector, n, r.URL)
		if err != nil {
			return err
		}
		b.node.markRead(!b.asText && b.direct == nil)
		r.bindings = append(r.bindings, b)
	}
	r.columns = r.root.prune(nil)
	return nil
}

func (r *reader) Next() (_ record.Block, err error) {
	defer r.guard(&err)
	for r.left <= 0 {
		if err := r.closeGroup(); err != nil {
			return nil, r.damaged(err)
		}
		if len(r.groups) == 0 {
			return nil, io.EOF
		}
		if err := r.openGroup(); err != nil {
			return nil, r.damaged(err)
		}
	}
	b := &block{
		reader: r, rows: int(min(r.left, r.blockRows)), first: r.dealt.Load(), runs: make([][]run, len(r.feeds)),
	}
	for _, f := range r.feeds {
		f.expect(b.rows)
	}
	for i := range r.feeds {
		if b.runs[i], err = r.feeds[i].deal(nil, b.rows); err != nil {
			group := len(r.metadata.RowGroups) - len(r.groups)
			return nil, r.damaged(fmt.Errorf("row group %d: %w", group, err))
		}
	}
	r.left -= int64(b.rows)
	r.dealt.Add(int64(b.rows))
	return b, nil
}

const (
	// leastValueSize and maxBlockRows bound a block whose values a dictionary makes look small.
	leastValueSize = 8
	maxBlockRows   = 8192
	// punctuationSize is about what JSON adds to a value, with its key.
	punctuationSize = 16
)

// aheadBytes is shared among the columns, for pages that are decompressed before they are needed.
const aheadBytes = 32 << 20

// mostAtOnce bounds the pages that are read side by side, each of which may take a connection to object storage.
const mostAtOnce = 8

func (r *reader) closeGroup() error {
	for _, f := range r.feeds {
		if err := f.checkSpent(); err != nil {
			return err
		}
	}
	closeFeeds(r.feeds)
	r.feeds = nil
	return nil
}

func (r *reader) openGroup() error {
	if r.nextFeeds == nil {
		if err := r.startFeeds(); err != nil {
			return err
		}
	}
	r.feeds, r.nextFeeds, r.left = r.nextFeeds, nil, r.groups[0].NumRows
	rowSize := int64(leastValueSize)
	for _, n := range r.columns {
		chunk := &r.groups[0].Columns[n.column].MetaData
		if n.repetition == 0 && chunk.NumValues != r.left || r.left <= 0 && chunk.NumValues > 0 {
			return fmt.Errorf("the column %s has %d values in a group of %d rows", n.name, chunk.NumValues, r.left)
		}
		rowSize += max(chunk.TotalUncompressedSize/max(r.left, 1), leastValueSize)
		if n.assembled {
			rowSize += min(chunk.NumValues/max(r.left, 1), int64(r.blockSize)) * punctuationSize
		}
	}
	r.blockRows = min(max(int64(r.blockSize)/rowSize, 1), maxBlockRows)
	r.groups = r.groups[1:]
	if len(r.groups) > 0 {
		return r.startFeeds()
	}
	return nil
}

func (r *reader) startFeeds() error {
	for _, n := range r.columns {
		pages, err := r.newPager(n, &r.groups[0].Columns[n.column])
		if err != nil {
			return err
		}
		pages.settings = &r.settings
		f, chunk := &feed{file: r.file, column: n, pages: pages, turns: r.turns}, pages.chunk
		r.nextFeeds = append(r.nextFeeds, f)
		// The other codecs are too quick to repay the memory.
		if chunk.Codec == format.Gzip || chunk.Codec == format.Zstd || chunk.Codec == format.Brotli {
			f.mostAhead = aheadBytes / int64(len(r.columns))
			f.readAhead(chunk.TotalUncompressedSize)
		}
	}
	return nil
}

func (r *reader) Progress() int64 {
	return int64(float64(r.Size) * float64(r.dealt.Load()) / float64(max(r.metadata.NumRows, r.dealt.Load(), 1)))
}

func (r *reader) Close() error {
	closeFeeds(r.feeds)
	closeFeeds(r.nextFeeds)
	return r.source.Close()
}
