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

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
)

const (
	maxIncludeDepth = 32
	// detectBytes is how much of each script is read ahead to tell its dialect.
	detectBytes = 256 << 10
	// readBytes is the most that is read at once, unless a line is longer.
	readBytes = 256 << 10
)

// Script is SQL text with the name that errors give it.
type Script struct {
	Name string
	Text io.Reader
}

// Run runs scripts in order. Any error that it returns has been shown.
func (c *Client) Run(ctx context.Context, scripts []Script) error {
	var opening strings.Builder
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
	if err := c.settle(ctx, c.Detect(opening.String()), nil); err != nil {
		return err
	}
	for _, script := range scripts {
		err := c.readWhole(ctx, script)
		if errors.Is(err, ErrQuit) && c.unordered {
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Detect settles the dialect, if it is still open and text is evidence for one.
func (c *Client) Detect(text string) error {
	if c.settled {
		return nil
	}
	d, evident := grammar.Detect(text)
	if c.settled = evident; evident && d != c.Executor.Dialect() {
		if d == dialect.SQLServer && c.Executor.Dialect() == dialect.Fabric {
			return nil // plain T-SQL is no evidence against the database's own dialect
		}
		return c.start(d)
	}
	return nil
}

// gather adds a script and those that it includes to the text that detection reads.
func (c *Client) gather(ctx context.Context, all *strings.Builder, text string, depth int) {
	var include *regexp.Regexp
	for line := range strings.Lines(text) {
		if all.Len() > grammar.DetectBytes {
			return
		}
		line = c.variables.fillKnown(line)
		all.WriteString(line)
		if trimmed := strings.TrimSpace(line); trimmed == "" || !strings.Contains(":!.", trimmed[:1]) || depth == maxIncludeDepth {
			continue
		}
		if include == nil {
			include = regexp.MustCompile(`(?i)^\s*(:r|!source|!load|\.read)\s+(.+?);?\s*$`)
		}
		if m := include.FindStringSubmatch(line); m != nil {
			if data, err := c.readInclude(ctx, m[1], unquote(m[2])); err == nil {
				included, _ := io.ReadAll(io.LimitReader(decode(bytes.NewReader(data)), detectBytes))
				all.WriteString("\n")
				c.gather(ctx, all, string(included), depth+1)
			}
		}
	}
	all.WriteString("\n;\n")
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

// read runs all that it has read before it waits for more, since whoever writes the script may be waiting for the results.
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
	return c.stop(ctx, err, &diag.Source{Name: script.Name, Line: number - 1}) // what was read so far may be half a statement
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
	c.includes++
	defer func(interactive bool) { c.includes, c.Splitter.Interactive = c.includes-1, interactive }(c.Splitter.Interactive)
	splices := command == ":r" && !c.Splitter.Interactive
	c.Splitter.Interactive = false
	script := Script{path, decode(bytes.NewReader(data))}
	if splices {
		return c.read(ctx, script)
	}
	if c.options.Interactive {
		return c.Run(ctx, []Script{script})
	}
	return c.readWhole(ctx, script)
}

func (c *Client) readInclude(ctx context.Context, command, path string) ([]byte, error) {
	if command == ".read" {
		path = c.process.realPath(path)
	}
	return c.Executor.Files.ReadFile(ctx, plan.Location{URL: path})
}
