package client

import (
	"fmt"

	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// summaryLoads is how many loads a summary names in one list.
const summaryLoads = 5

func (c *Client) isIncomplete() bool { return c.leftOpen || c.Session.Tally.IsIncomplete() }

// listLeftOut says what work the run did not do, where no error has said so.
func (c *Client) listLeftOut(tally *session.Tally) {
	for _, caught := range tally.CaughtErrors {
		c.Console.Print("A load failed at " + caught.Place() + ", and a handler swallowed the error:")
		c.Console.Error(caught)
	}
	for _, setback := range tally.Setbacks {
		if len(setback.Skipped)+len(setback.Undone) == 0 {
			continue
		}
		place := setback.Cause.Place()
		if !setback.Shown {
			c.Console.Print("A handler swallowed an error at " + place + ":")
			c.Console.Error(setback.Cause)
		}
		c.listLoads(setback.Skipped, "did not run, because of the error at "+place)
		c.listLoads(setback.Undone, "ran and then rolled back, because of the error at "+place)
	}
	for _, omission := range tally.Omissions {
		c.Console.Print(diag.Escape(omission.Site.Place() + ": " + omission.Text))
	}
}

func (c *Client) listLoads(loads []session.Site, fate string) {
	if len(loads) == 0 {
		return
	}
	c.Console.Print(session.Count(int64(len(loads)), "load") + " " + fate + ":")
	for _, load := range loads[:min(len(loads), summaryLoads)] {
		c.Console.Print("  " + diag.Escape(load.String()))
	}
	if more := len(loads) - summaryLoads; more > 0 {
		c.Console.Print("  and " + session.Count(int64(more), "other"))
	}
}

func (c *Client) listEmpty(loads []session.EmptyLoad) {
	for _, load := range loads[:min(len(loads), summaryLoads)] {
		subject := "The table"
		if load.Site != nil {
			subject = load.Site.String()
		}
		line := fmt.Sprintf("%s got no row from '%s': %s", subject, load.Files[0].Name, load.Files[0].Reason)
		if others := len(load.Files) - 1; others > 0 {
			line += "; nor from " + session.Count(int64(others), "other file")
		}
		c.Console.Print(diag.Escape(line))
	}
	if more := len(loads) - summaryLoads; more > 0 {
		c.Console.Print("  and likewise " + session.Count(int64(more), "other load"))
	}
}
