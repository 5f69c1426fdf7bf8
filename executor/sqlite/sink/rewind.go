package sink

// RewindIdentities takes back the identity values of the rows after one whose violation ends the statement.
// Rows are numbered a batch ahead, and the gap must not depend on the batch. generated picks the columns.
func (s *Sink) RewindIdentities(b *Batch, row int, generated func(column int) bool) {
	for _, field := range s.identityFields {
		column := s.stored[field]
		if identity := s.table.Columns[column].Identity; identity != nil && generated(column) {
			if n := s.valueOf(b, row, field); !n.IsNull() {
				s.db.Counter(identity).Rewind(n.Int())
			}
		}
	}
}
