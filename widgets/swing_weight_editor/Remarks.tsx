import { Button } from "../shared/controls";
import { useLink } from "../shared/link";
import type { Remark } from "./parts";

/** What Python has to say about the data, with the one click that settles it. */
export function Remarks({ remarks }: { remarks: Remark[] }) {
  const link = useLink();
  if (remarks.length === 0) return null;
  return (
    <ul class="rn-remarks">
      {remarks.map(({ text, remedies, urgent }) => (
        <li key={text} class={urgent ? "rn-urgent" : "rn-note"}>
          <span>{text}</span>
          {!link.frozen &&
            remedies.map(([words, gesture, details]) => (
              <Button key={words} onClick={() => link.act(gesture, details)}>
                {words}
              </Button>
            ))}
        </li>
      ))}
    </ul>
  );
}
