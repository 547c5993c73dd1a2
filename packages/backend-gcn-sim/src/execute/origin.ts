import type { Site, SourceLine } from "@offload-ts/sim";

/** The instructions of one code object that findings can name. */
export interface SiteList {
  readonly sites: Site[];
  sourceOf(offset: number): SourceLine;
}

/** An instruction as the checkers know it. It has a site for each size of the pieces that its accesses come in. */
export class Origin {
  private readonly bySize: (Site | undefined)[] = [];
  private readonly list: SiteList;
  private readonly offset: number;
  private readonly atomic: boolean;

  constructor(list: SiteList, offset: number, atomic: boolean) {
    this.list = list;
    this.offset = offset;
    this.atomic = atomic;
  }

  site(bytes: number): Site {
    const known = this.bySize[bytes];
    if (known !== undefined) return known;
    const { sites } = this.list;
    const { file, line } = this.list.sourceOf(this.offset);
    const site = { id: sites.length, file, line, bytes, elementBytes: bytes, unusedElements: 0, atomic: this.atomic };
    sites.push(site);
    this.bySize[bytes] = site;
    return site;
  }
}
