/** The ticked clusters, which the map and the profiles share. */
export interface Selection {
  selected: number[];
  toggle: (cluster: number) => void;
}
