"""Another program, as a child process that speaks the Go Text Protocol."""

from paxzero.arena.engine_process import MOST_LINES, EngineProcess
from paxzero.base.errors import UserError


class GtpEngine(EngineProcess):
    """Also raises UserError if the program refuses a command."""

    PROTOCOL = "GTP"

    def ask(self, command: str) -> str:
        """The answer, without its equals sign."""
        deadline, answer = self.send(command), list[str]()
        while len(answer) < MOST_LINES:
            line = self.next_line(command, deadline).strip()
            if answer and not line:
                break
            if answer or line.startswith(("=", "?")):  # some greet before they answer
                answer.append(line)
        text = "\n".join(answer)[1:].strip()
        if answer[0].startswith("?"):
            raise UserError(f"The engine {self.name!r} refused `{command}`: {text!r:.200}.")
        return text
