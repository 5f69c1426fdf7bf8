package client

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"copyinto/executor"
	"copyinto/executor/history"
	"copyinto/executor/history/ledger"
	"copyinto/grammar/diag"
)

var (
	errNoSuchLoad = &diag.Kind{Text: "there is no load {1}"}
	errNoLoadInto = &diag.Kind{Text: "no file has been loaded into {1}"}
	errNoLoad     = &diag.Kind{Text: "no load has run"}
	errIsView     = &diag.Kind{Text: "{1} is not a table"}
)

const listsLoads = ".loads lists them"

// filterFor selects the loads of a table, or with no name all of them.
func (c *Client) filterFor(table string) (ledger.Filter, error) {
	if err := c.Session.DB.Refresh(); err != nil || table == "" {
		return ledger.Filter{}, err
	}
	parts, err := c.Session.Scope.Split(table)
	if err != nil {
		return ledger.Filter{}, err
	}
	found, _, err := c.Session.Scope.Relation(parts...)
	if err != nil {
		return ledger.Filter{}, err
	}
	if found == nil {
		return ledger.Filter{}, errIsView.New(table)
	}
	return ledger.Filter{TableID: found.ID}, nil
}

// findLoad gives the load with an id, or the latest to read a file into a table or, with no argument, into any.
// Only in that last case can it give nil.
func (c *Client) findLoad(argument string) (*ledger.Load, error) {
	if id, err := strconv.ParseInt(argument, 10, 64); err == nil {
		load, err := c.Session.Ledger.Find(ledger.Filter{ID: id})
		if err == nil && (load == nil || load.ID != id) {
			return nil, errNoSuchLoad.New(argument).WithHint(listsLoads)
		}
		return load, err
	}
	filter, err := c.filterFor(argument)
	if err != nil {
		return nil, err
	}
	filter.WithFiles = true
	load, err := c.Session.Ledger.Find(filter)
	if err == nil && load == nil && argument != "" {
		return nil, errNoLoadInto.New(argument).WithHint(listsLoads)
	}
	return load, err
}

func listLoads(_ context.Context, c *Client, table string) error {
	filter, err := c.filterFor(table)
	if err != nil || c.options.Rehearsal {
		return err
	}
	loads, err := c.Session.Ledger.Loads(filter)
	if err != nil {
		return err
	}
	return c.Console.Loads(loads, c.Session.Scope.Settings)
}

func showRejects(ctx context.Context, c *Client, argument string) error {
	if c.checker != nil {
		return nil
	}
	if argument == "clear" {
		_, err := c.Session.Ledger.Clear()
		c.Console.Print("the rejected rows are deleted")
		return err
	}
	load, err := c.findLoad(argument)
	switch {
	case err != nil:
		return err
	case load == nil, load.Rejected() == 0 && argument == "":
		c.Console.Print("the latest load rejected no rows")
		return nil
	case load.Rejected() == 0:
		c.sayNoRejects(load)
		return nil
	case c.Console.ShowsTables() && !c.options.Rehearsal:
		return c.showCauses(ctx, load)
	}
	sql := fmt.Sprintf("SELECT r.[file], line, column_name, message, raw FROM copyinto.rejects r WHERE load_id = %d", load.ID)
	if !c.Session.Dialect().IsTSQL() {
		sql = strings.NewReplacer("[", "", "]", "").Replace(sql)
	}
	return c.execute(ctx, executor.Statement{Source: &diag.Source{Name: ".rejects", Text: sql}})
}

func (c *Client) showCauses(ctx context.Context, load *ledger.Load) error {
	rejects, err := history.Digest(ctx, c.Session.Ledger, load)
	if err != nil {
		return err
	}
	if rejects.Rows == 0 {
		c.sayNoRejects(load)
		return nil
	}
	c.Console.Rejects(load, rejects)
	c.Console.Hint(fmt.Sprintf("SELECT * FROM copyinto.rejects WHERE load_id = %d; has every row", load.ID))
	return nil
}

func why(ctx context.Context, c *Client, argument string) error {
	if c.checker != nil {
		return nil
	}
	if argument == "" {
		report, err := c.Session.WhyLatest(ctx, c.receiver(ctx))
		if err != nil {
			return err
		}
		if report != nil {
			return c.Console.Diagnosis(report)
		}
	}
	load, err := c.findLoad(argument)
	if err != nil {
		return err
	}
	if load == nil {
		return errNoLoad.New()
	}
	report, err := c.Session.Why(ctx, load, c.receiver(ctx))
	if err != nil {
		return err
	}
	if report == nil {
		c.sayNoRejects(load)
		return nil
	}
	return c.Console.Diagnosis(report)
}

// sayNoRejects tells why a load has no rejected row to show.
func (c *Client) sayNoRejects(load *ledger.Load) {
	switch {
	case load.Rejected() > 0:
		c.Console.Print(fmt.Sprintf("the rejected rows of load %d have been deleted", load.ID))
	case load.Error != "":
		c.Console.Print(fmt.Sprintf("load %d rejected no rows, but failed: %s", load.ID, diag.Escape(load.Error)))
	default:
		c.Console.Print(fmt.Sprintf("load %d rejected no rows", load.ID))
	}
}
