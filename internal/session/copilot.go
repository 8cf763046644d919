package session

const copilotName = "events.jsonl"
