package parquetfile

import (
	"errors"
	"io"
)

// feed deals out one column of a row group, some rows at a time.
type feed struct {
	file   *file
	column *node
	pages  *pager
	// left is what has not been dealt of the current page.
	left run
	// coming, when set, delivers the next page.
	// Pages of less than mostAhead bytes are decompressed while others are converted.
	coming    chan delivery
	mostAhead int64
	// turns has an entry for each page of the file that is being read in this way.
	turns chan struct{}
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
		dealt.page.users.Add(1)
		runs = append(runs, dealt)
		f.left.level, f.left.next = dealt.end, dealt.next+dealt.values()
	}
	return runs, nil
}

func (f *feed) turn() (err error) {
	f.drop()
	var p *page
	if f.coming == nil {
		p, err = f.read()
	} else {
		next := <-f.coming
		p, err, f.coming = next.page, next.err, nil
	}
	if err != nil {
		return err
	}
	f.left = run{page: p, end: p.levels}
	f.readAhead(p.stored)
	return nil
}

// readAhead starts on the next page, unless it is likely to be too large.
func (f *feed) readAhead(size int64) {
	if size >= f.mostAhead {
		return
	}
	f.begin()
}

// expect starts on the next page if so many rows reach into it, so that the columns are decompressed side by side.
func (f *feed) expect(rows int) {
	if f.coming == nil && f.left.end-f.left.level < rows {
		f.begin()
	}
}

func (f *feed) begin() {
	coming := make(chan delivery, 1)
	f.coming = coming
	go func() {
		f.turns <- struct{}{}
		defer func() { <-f.turns }()
		p, err := f.read()
		coming <- delivery{p, err}
	}()
}

func (f *feed) read() (_ *page, err error) {
	defer f.file.guard(&err)
	return f.pages.next()
}

func (f *feed) drop() {
	if f.left.page != nil {
		f.left.page.release()
	}
	f.left = run{}
}

// checkSpent fails on a column that has rows left when its group has none.
func (f *feed) checkSpent() error {
	if f.left.level < f.left.end {
		return errors.New("the column " + f.column.name + " has too many rows")
	}
	return nil
}

func closeFeeds(feeds []*feed) {
	for _, f := range feeds {
		f.drop()
		if f.coming != nil {
			f.left.page = (<-f.coming).page
			f.drop()
		}
	}
}
