package jsonfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"copyinto/executor/cores"
	"copyinto/executor/files"
	"copyinto/executor/format/record"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/value/rows"
)

const (
	observedBlock = 128 << 10
	mostObservers = 8
)

// schema finds the top-level keys of JSON files, and types for their values.
// Several observers share the blocks of a large file.
type schema struct {
	load      *plan.Load
	format    *format
	observers []*observer

	mu sync.Mutex
	// blocks counts those that have been cut, of all the files.
	blocks int
}

// NewSchema starts a schema for files that will be read under a load's format, settings and rules.
func NewSchema(p *plan.Load) record.Schema {
	f := &format{JSONFormat: p.Format.JSON, codec: p.Format.Codec, selection: &record.Selection{}}
	return &schema{load: p, format: f}
}

// Observe passes over the records that are malformed or are not objects.
func (s *schema) Observe(ctx context.Context, file *files.File, limit int64) (objects int64, err error) {
	r, err := s.format.Open(ctx, file, observedBlock)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	count := 1
	if limit == 0 && file.Size > observedBlock {
		count = min(cores.Count(), mostObservers)
	}
	for len(s.observers) < count {
		s.observers = append(s.observers, &observer{load: s.load, keys: map[string]*key{}})
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, o := range s.observers[:count] {
		o.records, o.objects = 0, 0
		group.Go(func() error { return s.work(ctx, o, r, limit) })
	}
	err = group.Wait()
	for _, o := range s.observers[:count] {
		objects += o.objects
	}
	if err == nil && s.hasTooManyKeys() {
		err = diag.OverLimit.New("the number of keys in '"+file.URL+"'", strconv.Itoa(catalog.MaxColumns))
	}
	return objects, err
}

func (s *schema) work(ctx context.Context, o *observer, r record.Reader, limit int64) error {
	for ctx.Err() == nil && (limit == 0 || o.records < limit) && len(o.keys) <= catalog.MaxColumns {
		s.mu.Lock()
		b, err := r.Next()
		s.blocks++
		number := s.blocks
		s.mu.Unlock()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		o.observe(b.(*block), number, limit)
		b.Release()
	}
	return ctx.Err()
}

func (s *schema) hasTooManyKeys() bool {
	all := map[string]*key{}
	for _, o := range s.observers {
		maps.Copy(all, o.keys)
	}
	return len(all) > catalog.MaxColumns
}

func (s *schema) Headings() []record.Heading {
	all := map[string]*key{}
	for _, o := range s.observers {
		for name, k := range o.keys {
			if all[name] == nil {
				all[name] = k
			} else {
				all[name].merge(k)
			}
		}
	}
	var headings []record.Heading
	byAppearance := func(a, b *key) int { return cmp.Compare(a.first, b.first) }
	for _, k := range slices.SortedFunc(maps.Values(all), byAppearance) {
		column := rows.Column{Name: k.name, Type: k.sqlType(s.load.Settings.Dialect)}
		headings = append(headings, record.Heading{Column: column, Nullable: true})
	}
	return headings
}
