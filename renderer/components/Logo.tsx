export function Logo() {
  return (
    <svg className="logo" viewBox="0 0 24 24" aria-hidden>
      <rect width="24" height="24" rx="6" />
      <path d="M7 7.5h10M7 12h7M7 16.5h3.5" />
    </svg>
  )
}
