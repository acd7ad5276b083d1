cartwright_part(stencils .)
