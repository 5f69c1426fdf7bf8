package client

import (
	"bytes"
	"context"
	"os"
	"slices"

	"copyinto/executor/doctor"
	"copyinto/repl/findings"
	"copyinto/repl/page"
)

// Remedies are what the doctor is to hand over, beyond its report.
type Remedies struct {
	// Fix writes the proven edits into the scripts, and Diff prints them in place of the report.
	Fix, Diff bool
	// HTML is the path of a page to write; "" for none.
	HTML string
}

// Doctor rehearses scripts, shows the diagnosis of each load, and returns the exit status.
// After Fix, those are of the edited scripts.
func (c *Client) Doctor(ctx context.Context, scripts []Script, remedies Remedies) int {
	status, err := c.doctor(ctx, scripts, remedies)
	if ctx.Err() != nil {
		c.endWatch()
		c.SayInterrupted("interrupted")
		return StatusInterrupted
	}
	if err != nil {
		_ = c.settle(ctx, err, nil) // it shows the error
		return StatusFailed
	}
	return status
}

func (c *Client) doctor(ctx context.Context, scripts []Script, remedies Remedies) (status int, err error) {
	if remedies != (Remedies{}) {
		if c.held, err = holdScripts(scripts); err != nil {
			return 0, err
		}
		scripts = c.held.scripts()
	}
	if remedies.HTML != "" {
		if err := c.checkPagePath(remedies.HTML); err != nil {
			return 0, err
		}
	}
	if remedies.Fix || remedies.Diff {
		f, err := c.editScripts(ctx, remedies.Diff)
		if err != nil {
			return 0, err
		}
		if remedies.Diff {
			f.warnOfRefusals(false)
			return f.first.status, f.showDiff()
		}
		if err := f.save(); err != nil {
			return 0, err
		}
		f.warnOfRefusals(true)
		c.Console.Secrets, scripts = &c.Session.Secrets, c.held.scripts()
	}
	r := c.rehearse(ctx, scripts, doctor.Mode{Accounts: remedies.HTML != ""}, c.Console, c.showDiagnosis)
	if ctx.Err() == nil && c.options.Format == findings.SARIF {
		err = c.writeSARIF(findingsOf(r))
	}
	if ctx.Err() == nil && err == nil && remedies.HTML != "" {
		err = c.writePage(ctx, remedies.HTML, r)
	}
	return r.status, err
}

func (c *Client) showDiagnosis(load diagnosis) error {
	if c.options.Format == findings.SARIF || c.options.Quiet && len(load.Causes) == 0 {
		return nil
	}
	return c.Console.Diagnosis(load.Report)
}

// checkPagePath lets the page replace an earlier one, and any other file only with permission.
func (c *Client) checkPagePath(name string) error {
	path := c.process.Path(name)
	if !c.process.mayWrite(path) {
		return errOutsideTest.New(name)
	}
	if err := c.Session.Files.CheckOutput(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || c.options.Allow.Delete || page.IsPage(path) {
		return nil
	}
	return errWouldReplace.New(name)
}

// writePage shows what the scripts do as they are written. A load that comes after a fix has not been seen so.
func (c *Client) writePage(ctx context.Context, name string, r *rehearsal) (err error) {
	earlier := r.loads[:max(len(r.loads)-1, 0)]
	if slices.ContainsFunc(earlier, func(load diagnosis) bool { return load.FixedSQL != "" }) {
		if r, err = c.rehearseAgain(ctx, doctor.Mode{AsWritten: true, Accounts: true}, false); err != nil {
			return err
		}
	}
	check := page.Check{Time: c.Session.Clock(), Mask: r.secrets.MaskMessage, IsPartial: len(r.failures) > 0}
	for _, load := range r.loads {
		check.Loads = append(check.Loads, load.Report)
	}
	var text bytes.Buffer
	if err := page.Write(&text, check); err != nil {
		return err
	}
	return os.WriteFile(c.process.Path(name), text.Bytes(), 0o666)
}
