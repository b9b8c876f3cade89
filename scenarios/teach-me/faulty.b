// The rules as they were taught.
import taught;

agent Robot memberof TaughtRules { }
