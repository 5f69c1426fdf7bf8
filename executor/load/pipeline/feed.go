package pipeline

import (
	"context"
	"sync"
)

// feed hands out processed batches in order. Each worker cuts its own batch, under a lock, so the text is still in its
// cache.
type feed struct {
	*engine
	ctx    context.Context
	cancel context.CancelFunc
	// own serves the calling goroutine, which reads inlineBytes more on its own before it starts workers.
	own         *worker
	inlineBytes int
	spare       *batch

	free, ordered chan *batch
	workers       sync.WaitGroup
	// extra counts the batches that small files have added.
	extra int

	mu      sync.Mutex
	current *openFile
	next    int
	ended   bool
}

func newFeed(ctx context.Context, e *engine) *feed {
	f := &feed{engine: e, own: newWorker(e), inlineBytes: inlineChunks * e.ChunkSize}
	f.ctx, f.cancel = context.WithCancel(ctx)
	return f
}

// cut fills in the next batch's input, and returns false when the files are done.
// A file that fails ends with a batch that holds the error.
func (f *feed) cut(b *batch) bool {
	if f.current == nil && f.next == len(f.Files) {
		return false
	}
	b.block, b.data, b.limit, b.last, b.unsplit = nil, nil, 0, false, false
	b.err = f.cutFile(b)
	if b.err != nil {
		b.last = true
	}
	if b.last {
		f.current = nil
	}
	return true
}

func (f *feed) cutFile(b *batch) (err error) {
	defer recoverInto(&err)
	b.file = f.current
	if b.file == nil {
		f.current = &openFile{File: f.Files[f.next], index: f.next}
		b.file = f.current
		f.next++
		if err := b.file.open(f.ctx, f.engine); err != nil {
			return err
		}
	}
	return b.file.cut(b, f.ChunkSize)
}

// fetch returns the next batch, or nil after the last. The one before must have been recycled.
func (f *feed) fetch() *batch {
	if f.ordered == nil && (f.inlineBytes > 0 || f.Workers == 1) {
		return f.fetchInline()
	}
	if f.ordered == nil {
		f.start()
	}
	for len(f.ordered) == 0 && f.help() {
	}
	select {
	case b := <-f.ordered:
		if b != nil {
			for len(b.ready) == 0 && f.help() {
			}
			<-b.ready
		}
		return b
	case <-f.ctx.Done():
		return nil
	}
}

// help has the caller do a worker's job where it would otherwise wait, and reports whether there was one.
// With a goroutine fewer than there are cores, a caller that sets the pace never has to share its core.
func (f *feed) help() bool {
	select {
	case b := <-f.free:
		return f.ctx.Err() == nil && f.fill(b, f.own)
	default:
		return false
	}
}

// fill cuts and processes the next batch, and returns false when the files are done.
func (f *feed) fill(b *batch, w *worker) bool {
	if !f.cutInTurn(b) {
		return false
	}
	w.process(b)
	b.ready <- struct{}{}
	return true
}

func (f *feed) fetchInline() *batch {
	if f.spare == nil {
		f.spare = f.newBatch()
	}
	b := f.spare
	if !f.cut(b) {
		return nil
	}
	if b.block != nil {
		f.inlineBytes -= f.ChunkSize
	}
	f.inlineBytes -= max(b.limit, fileCost)
	f.own.process(b)
	return b
}

func (f *feed) recycle(b *batch) {
	if b.block != nil {
		b.block.Release()
	}
	if f.free == nil {
		return
	}
	// What counts is how many bytes are read ahead, so small files get more batches.
	switch small := b.block == nil && b.limit < f.ChunkSize/4; {
	case small && f.extra < mostExtraBatches:
		f.extra++
		f.free <- f.newBatch()
	case !small && f.extra > 0:
		f.extra--
		return
	}
	f.free <- b
}

const (
	// spareBatches keep the workers busy while the receiver writes what several batches gave it.
	spareBatches     = 4
	mostExtraBatches = 32
)

func (f *feed) start() {
	batches := 2*f.Workers + spareBatches
	f.free, f.ordered = make(chan *batch, batches+mostExtraBatches), make(chan *batch, batches+mostExtraBatches)
	f.free <- f.spare
	for range batches - 1 {
		f.free <- f.newBatch()
	}
	for range f.Workers - 1 {
		f.workers.Go(f.work)
	}
}

func (f *feed) work() {
	w := newWorker(f.engine)
	for f.ctx.Err() == nil {
		select {
		case <-f.ctx.Done():
		case b := <-f.free:
			if !f.fill(b, w) {
				return
			}
		}
	}
}

func (f *feed) cutInTurn(b *batch) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.cut(b) {
		f.ordered <- b
		return true
	}
	if !f.ended {
		f.ended = true
		close(f.ordered)
	}
	return false
}

// close stops the workers, and closes the files that were opened ahead.
func (f *feed) close() {
	f.cancel()
	f.workers.Wait()
	for len(f.ordered) > 0 {
		(<-f.ordered).file.close()
	}
	if f.current != nil {
		f.current.close()
	}
}
