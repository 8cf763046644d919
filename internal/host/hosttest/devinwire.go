package hosttest

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Devin's server speaks the Connect protocol, with protobuf messages. These are the field numbers that we use.
const (
	requestMessage, requestTool           = 3, 10
	messageRole, messageText, messageCall = 2, 3, 7
	toolName                              = 1
	replyText, replyStop, replyCall       = 3, 5, 6
	callID, callTool, callInput           = 1, 2, 3

	roleUser                = "\x01"
	stopAtEnd, stopForCalls = 2, 10

	// A Connect message comes after one byte of flags and four of length.
	envelopeSize, endOfStream = 5, 2
)

// readDevin joins all the user's messages in Prompt, since Devin puts some of its own first.
func readDevin(body string) Request {
	r := Request{Body: body[envelopeSize:]}
	for _, message := range protoValues(r.Body, requestMessage) {
		text := strings.Join(protoValues(message, messageText), "")
		if call := protoValues(message, messageCall); len(call) > 0 {
			r.Results = append(r.Results, Result{CallID: call[0], Text: text})
		} else if slices.Contains(protoValues(message, messageRole), roleUser) {
			r.Prompt += text + "\n"
		}
	}
	for _, tool := range protoValues(r.Body, requestTool) {
		r.Tools = append(r.Tools, protoValues(tool, toolName)...)
	}
	return r
}

func writeDevin(w io.Writer, turn Turn) {
	reply, stop := protoField(replyText, turn.Text), byte(stopAtEnd)
	for _, call := range turn.Calls {
		stop = stopForCalls
		reply += protoField(replyCall,
			protoField(callID, newCallID())+protoField(callTool, call.Tool)+protoField(callInput, string(call.Input)))
	}
	_, _ = w.Write(slices.Concat(envelope(0, reply+string([]byte{replyStop << 3, stop})), envelope(endOfStream, "{}")))
}

func envelope(flags byte, message string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{flags}, uint32(len(message))), message...)
}

func protoField(number protowire.Number, value string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
}

// protoValues lists the bytes of each value that a field has in a protobuf message.
func protoValues(message string, field protowire.Number) (values []string) {
	for data := []byte(message); len(data) > 0; {
		number, kind, size := protowire.ConsumeField(data)
		value := data[protowire.SizeTag(number):size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if data = data[size:]; number == field {
			values = append(values, string(value))
		}
	}
	return values
}
