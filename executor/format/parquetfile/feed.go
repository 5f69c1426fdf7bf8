package parquetfile

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// feed deals out one column of a row group, some rows at a time.
type feed struct {
	file   *file
	column *node
	chunk  *format.ColumnMetaData
	pages  parquet.Pages
	// asked counts the pages that have been asked of pages, and nulls is nil until one of them has failed.
	asked int
	nulls *nullPages
	// left is what has not been dealt of the current page.
	left run
	// coming, when set, delivers the next page.
	// Pages of less than mostAhead bytes are decompressed while others are converted.
	coming    chan delivery
	mostAhead int64
}

type delivery struct {
	page *page
	err  error
}

// deal appends the runs of so many rows. Each holds its page until it is released.
func (f *feed) deal(runs []run, rows int) ([]run, error) {
	// A repeated column's last row may go on in the next page.
	for rows > 0 || f.column.repetition > 0 {
		if f.left.level == f.left.end {
			if err := f.turn(); errors.Is(err, io.EOF) && rows == 0 {
				break
			} else if errors.Is(err, io.EOF) {
				return runs, errors.New("the column " + f.column.name + " has too few rows")
			} else if err != nil {
				return runs, err
			}
			continue
		}
		dealt := f.left
		dealt.end, rows = f.left.cut(rows)
		if dealt.end == dealt.level {
			break
		}
		parquet.Retain(dealt.page.source)
		runs = append(runs, dealt)
		f.left.level, f.left.next = dealt.end, dealt.next+dealt.values()
	}
	return runs, nil
}

func (f *feed) turn() (err error) {
	previous := f.left.page
	f.drop()
	var p *page
	if f.coming == nil {
		p, err = f.read(previous)
	} else {
		next := <-f.coming
		p, err, f.coming = next.page, next.err, nil
	}
	if err != nil {
		return err
	}
	f.left = run{page: p, end: p.levels}
	f.readAhead(p, p.stored)
	return nil
}

// readAhead starts on the page after previous, which may be nil, unless it is likely to be too large.
func (f *feed) readAhead(previous *page, size int64) {
	if size >= f.mostAhead {
		return
	}
	coming := make(chan delivery, 1)
	f.coming = coming
	go func() {
		p, err := f.read(previous)
		coming <- delivery{p, err}
	}()
}

func (f *feed) read(previous *page) (_ *page, err error) {
	defer f.file.guard(&err)
	f.asked++
	source, err := f.pages.ReadPage()
	if err != nil {
		return f.readNulls(err)
	}
	p := newPage(source, f.column)
	if p.indexes != nil && previous != nil && previous.indexes != nil {
		p.isUTF8 = previous.isUTF8 // a column has one dictionary in a row group
	} else {
		p.isUTF8 = p.holdsUTF8()
	}
	return p, nil
}

// readNulls tries the page that failed as one of nulls, and otherwise returns its failure.
func (f *feed) readNulls(failure error) (*page, error) {
	if errors.Is(failure, io.EOF) || f.chunk.Codec != format.Snappy {
		return nil, failure
	}
	if f.nulls == nil {
		f.nulls = newNullPages(f.file.source, f.chunk)
	}
	if p := f.nulls.read(f.asked, f.column); p != nil {
		return p, nil
	}
	return nil, failure
}

func (f *feed) drop() {
	if f.left.page != nil {
		parquet.Release(f.left.page.source)
	}
	f.left = run{}
}

func closeFeeds(feeds []*feed) (err error) {
	for _, f := range feeds {
		f.drop()
		if f.coming != nil {
			f.left.page = (<-f.coming).page
			f.drop()
		}
		err = errors.Join(err, f.pages.Close())
	}
	return err
}
