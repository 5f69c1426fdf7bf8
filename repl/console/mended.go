package console

import (
	"fmt"
	"io"

	"copyinto/executor/doctor"
	"copyinto/grammar/diag"
)

// Diff writes a unified diff, which must hold no secret, to standard output.
func (c *Console) Diff(diff string) error {
	c.clearProgress()
	_, err := io.WriteString(c.results(), diff)
	return err
}

// Mended says what a fix that has been written into a script mends.
func (c *Console) Mended(place string, r *doctor.Report) {
	for _, cause := range r.Causes {
		if cause.Fix != "" {
			c.line(green, c.inLine(place)+": fixed", diag.Escape(cause.Text))
		}
	}
	for _, change := range r.Changes {
		c.Note(diag.Escape(fmt.Sprintf("%s in %s becomes %s", change.Before, change.Column, change.After)))
	}
}
