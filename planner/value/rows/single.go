package rows

import "copyinto/planner/value"

// Single returns the row of a Slice that has one left, without moving on. It returns nil for any other cursor.
func Single(c Cursor) []value.Value {
	if held, ok := c.(*sliceCursor); ok && len(held.rest) == 1 {
		return held.rest[0]
	}
	return nil
}
