package files

import "io"

// sentContent is the volume of what a client is sending. It can be read only once, so as a file it is empty.
type sentContent struct {
	heldContent
	stream io.Reader
}

// Sent stands for rows that a client sends, which are in no file and have no size.
func Sent(name string, stream io.Reader) *File {
	return place{volume: sentContent{stream: stream}, url: name, name: name, own: true}.file(object{})
}

// Sent is the stream of a file that the function Sent has made.
func (f *File) Sent() io.Reader { return f.from.volume.(sentContent).stream }
