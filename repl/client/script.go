package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

const (
	maxIncludeDepth = 32
	// detectBytes is how much of each script is read ahead to tell its dialect.
	detectBytes = 256 << 10
	// gatherBytes is how much of all the scripts together.
	gatherBytes = 8 << 20
	// readBytes is the most that is read at once, unless a line is longer.
	readBytes = 256 << 10
)

// Script is SQL text with the name that errors give it.
type Script struct {
	Name string
	// Path is its file; "" when it is in none.
	Path string
	Text io.Reader
	// CatchUp asks that Snowflake's background work follow it.
	CatchUp bool
}

// Run runs scripts in order. Any error that it returns has been shown.
func (c *Client) Run(ctx context.Context, scripts []Script) error {
	var opening openings
	for i := range scripts {
		text := bufio.NewReaderSize(decode(scripts[i].Text), detectBytes)
		scripts[i].Text = text
		if !c.settled {
			head, _ := text.Peek(detectBytes) // a failed read is reported when the script gets there
			if len(head) == detectBytes {
				head = head[:bytes.LastIndexByte(head, '\n')+1]
			}
			c.gather(ctx, &opening, string(head), 0)
		}
	}
	if err := c.settle(ctx, c.Detect(opening.texts...), nil); err != nil {
		return err
	}
	for _, script := range scripts {
		err := c.readWhole(ctx, script)
		if err == nil && script.CatchUp {
			err = c.catchUp(ctx)
		}
		if errors.Is(err, ErrQuit) && c.unordered {
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Detect settles the dialect, if it is still open and the texts are evidence for one.
func (c *Client) Detect(texts ...string) error {
	if c.settled {
		return nil
	}
	d, evident := grammar.Detect(texts...)
	if !evident {
		return nil
	}
	if own := c.Session.Dialect(); d.IsTSQL() && own.IsWarehouse() {
		d = own // no T-SQL is evidence against the warehouse that the database already is
	}
	return c.setDialect(d)
}

// openings are the starts of a run's scripts, and of those that they include.
type openings struct {
	texts []string
	bytes int
}

var includeLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(:r|!source|!load|\.read)\s+(.+?);?\s*$`)
})

// gather adds a script and those that it includes to the texts that detection reads.
func (c *Client) gather(ctx context.Context, all *openings, text string, depth int) {
	if all.bytes > gatherBytes {
		return
	}
	text = c.variables.fillKnown(text)
	all.texts, all.bytes = append(all.texts, text), all.bytes+len(text)
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || !strings.Contains(":!.", trimmed[:1]) || depth == maxIncludeDepth ||
			all.bytes > gatherBytes {
			continue
		}
		include := includeLine().FindStringSubmatch(line)
		if include == nil {
			continue
		}
		data, err := c.readInclude(ctx, include[1], unquote(include[2]))
		if err == nil { // else it is reported when the script gets there
			included, _ := io.ReadAll(io.LimitReader(decode(bytes.NewReader(data)), detectBytes))
			c.gather(ctx, all, string(included), depth+1)
		}
	}
}

// readWhole runs a script to its end, where a statement needs no terminator.
func (c *Client) readWhole(ctx context.Context, script Script) error {
	if err := c.read(ctx, script); err != nil {
		return err
	}
	if err := c.handle(ctx, c.Splitter.Flush()); err != nil {
		return err
	}
	return c.runWaiting(ctx)
}

// read runs all that it has read before it waits for more, since whoever writes the script may be
// waiting for the results.
func (c *Client) read(ctx context.Context, script Script) error {
	lines, cutter := bufio.NewScanner(script.Text), &lineCutter{}
	lines.Buffer(make([]byte, readBytes), grammar.MaxBytes)
	lines.Split(cutter.cut)
	number := 1
	for ; lines.Scan() && lines.Err() == nil; number++ {
		feed := c.Feed
		if cutter.hasNext {
			feed = c.take
		}
		if err := feed(ctx, script.Name, number, lines.Text()); err != nil {
			return err
		}
	}
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = diag.OverLimit.New("this line", "64 MiB").WithHint("put the rows in a file and load that")
	}
	if err == nil {
		return nil
	}
	// What was read so far may be half a statement.
	return c.stop(ctx, err, &diag.Source{Name: script.Name, Line: number - 1})
}

// include runs another script's lines in place. Only sqlcmd's :r leaves its last batch open.
func (c *Client) include(ctx context.Context, command, path string) error {
	if c.includes == maxIncludeDepth {
		return diag.OverLimit.New("the depth of included scripts", strconv.Itoa(maxIncludeDepth))
	}
	data, err := c.readInclude(ctx, command, path)
	if err != nil {
		return err
	}
	splices := command == ":r" && !c.isTyped()
	c.includes++
	defer func() { c.includes-- }()
	script := Script{Name: path, Text: decode(bytes.NewReader(data))}
	if splices {
		return c.read(ctx, script)
	}
	if c.options.Interactive {
		return c.Run(ctx, []Script{script})
	}
	return c.readWhole(ctx, script)
}

func (c *Client) readInclude(ctx context.Context, command, path string) ([]byte, error) {
	name := path
	if command == ".read" {
		path = c.process.realPath(path)
	}
	location := plan.Location{URL: plan.ParseURL(path)}
	data, err := c.Session.Files.ReadFile(ctx, location)
	if err != nil || c.held == nil {
		return data, err
	}
	file, err := c.Session.Files.Find(ctx, location)
	if err != nil {
		return nil, err
	}
	return c.held.include(name, file.LocalPath(), data)
}
