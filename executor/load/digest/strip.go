package digest

// stripCells is the most cells that a Strip has.
const stripCells = 200

// Strip counts rejects by where they lie in a file whose length is not yet known. The zero Strip is empty.
type Strip struct {
	// Cells[i] counts the rejects among the Width rows that follow the first i*Width.
	Cells []int64
	Width int64
}

// Add counts the reject that is a file's nth row, from 1.
func (s *Strip) Add(row int64) {
	s.Cover(row)
	s.Cells[max(row-1, 0)/s.Width]++
}

// Cover makes the strip as long as a number of rows, and its cells wider if there would be too many.
func (s *Strip) Cover(rows int64) {
	s.Width = max(s.Width, 1)
	for rows > s.Width*stripCells {
		merged := make([]int64, (len(s.Cells)+1)/2, stripCells)
		for i, count := range s.Cells {
			merged[i/2] += count
		}
		s.Cells, s.Width = merged, 2*s.Width
	}
	for int64(len(s.Cells))*s.Width < max(rows, 1) {
		s.Cells = append(s.Cells, 0)
	}
}
